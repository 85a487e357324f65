"""Renders the files of `sql/`: Postgres SQL with Jinja for lists and names."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from functools import cache

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from ineq_core.resources import folder

_PLACEHOLDER = re.compile(r"__native_([0-9a-f]+)__")
_OWN_WORD = re.compile(r"[a-z_][a-z0-9_]*( precision)?")


@dataclass(frozen=True)
class Sql:
    """A piece of SQL that may stand in a template."""

    text: str


def native(text: str) -> Sql:
    """SQL in the engine's own dialect, such as a user's SELECT, which is never translated."""
    return Sql(f"__native_{text.encode().hex()}__")


def values(rows: Iterable[Iterable[int]]) -> Sql:
    listed = ", ".join(f"({', '.join(f'{number:d}' for number in row)})" for row in rows)
    return Sql(f"(values {listed})")


def union(tables: Iterable[Sql]) -> Sql:
    return Sql("(" + " union all ".join(f"select * from {table.text}" for table in tables) + ")")


def render(name: str, dialect: str, **parameters: object) -> str:
    return _environment(dialect).get_template(f"{name}.sql").render(parameters).strip()


def translate(sql: str, dialect: str) -> str:
    if dialect != "postgres":
        import sqlglot

        [sql] = sqlglot.transpile(sql, read="postgres", write=dialect, pretty=True, comments=False)
    return _PLACEHOLDER.sub(lambda match: bytes.fromhex(match[1]).decode(), sql)


def _as_sql(value: object) -> Markup | int:
    """Admits no free text, so that nothing from the user's data can become SQL."""
    match value:
        case int():
            return value
        case Sql(text) | (Markup() as text):
            return Markup(text)
        case date():
            # Left untyped, it takes the column's type, and no row needs converting.
            return Markup(f"'{value.isoformat()}'")
        case float():
            return Markup(repr(float(value)))
        case str() if _OWN_WORD.fullmatch(value):
            return Markup(value)
    raise TypeError(f"{value!r} cannot stand in SQL; load it as a table.")


@cache
def _environment(dialect: str) -> Environment:
    # Autoescaping only serves to mark the output of macros and blocks as already rendered.
    environment = Environment(
        loader=FileSystemLoader(folder("sql")),
        undefined=StrictUndefined,
        autoescape=True,
        finalize=_as_sql,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["dialect"] = dialect
    return environment
