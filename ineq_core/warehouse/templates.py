"""Renders the files of `sql/`: Postgres SQL with Jinja for lists and names."""

import itertools
import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from functools import cache, lru_cache
from textwrap import indent

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from ineq_core.resources import folder

_PLACEHOLDER = re.compile(r"__native_([0-9a-f]+)__")
_OWN_WORD = re.compile(r"[a-z_][a-z0-9_]*( precision)?")


@dataclass(frozen=True)
class Sql:
    """A piece of SQL that may stand in a template."""

    text: str


class TableName(Sql):
    """A scratch table's name."""


def native(text: str) -> Sql:
    """SQL in the engine's own dialect, such as a user's SELECT, which is never translated."""
    return Sql(f"__native_{text.encode().hex()}__")


def nested(select: str) -> Sql:
    """In brackets, and indented. Native pieces are put in later, and keep their own layout."""
    return Sql(f"(\n{indent(select, '        ')}\n    )")


def union(tables: Iterable[Sql]) -> Sql:
    first, *others = tables
    selects = (f"select * from {_as_sql(table)} as part" for table in (first, *others))
    return nested("\nunion all\n".join(selects)) if others else first


def render(name: str, **parameters: object) -> str:
    return _environment().get_template(f"{name}.sql").render(parameters).strip()


def source_of(name: str) -> str:
    return (folder("sql") / f"{name}.sql").read_text()


def translate(sql: str, dialect: str) -> str:
    """Statements that differ only in their native pieces, as windows' do, share a translation."""
    pieces, numbers = _PLACEHOLDER.findall(sql), itertools.count()
    sql = _PLACEHOLDER.sub(lambda _: f"__native_{next(numbers)}__", sql)
    if dialect != "postgres":
        sql = _transpiled(sql, dialect)
    return _PLACEHOLDER.sub(lambda match: bytes.fromhex(pieces[int(match[1])]).decode(), sql)


@lru_cache(maxsize=64)
def _transpiled(sql: str, dialect: str) -> str:
    import sqlglot

    return sqlglot.transpile(sql, read="postgres", write=dialect, pretty=True, comments=False)[0]


def _as_sql(value: object) -> Markup | int:
    """Admits no free text, so that nothing from the user's data can become SQL."""
    match value:
        case int():
            return value
        case TableName(name):
            return Markup(native(name).text)
        case Sql(text) | (Markup() as text):
            return Markup(text)
        case date():
            # Left untyped, it takes the column's type, and no row needs converting.
            return Markup(native(f"'{value.isoformat()}'").text)
        case float():
            return Markup(repr(float(value)))
        case str() if _OWN_WORD.fullmatch(value):
            return Markup(value)
    raise TypeError(f"{value!r} cannot stand in SQL; load it as a table.")


@cache
def _environment() -> Environment:
    # Autoescaping only serves to mark the output of macros and blocks as already rendered.
    return Environment(
        loader=FileSystemLoader(folder("sql")),
        undefined=StrictUndefined,
        autoescape=True,
        finalize=_as_sql,
        trim_blocks=True,
        lstrip_blocks=True,
    )
