"""Files as the tables of a DuckDB project."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import duckdb

from ineq_core.errors import listing
from ineq_core.warehouse import csv_sources, files
from ineq_core.warehouse.engine import Engine, QueryError
from ineq_core.warehouse.engine_text import OWN_WORDS

_IN_DATABASE = re.compile(r"(.*\.duckdb)(?:/([^/]+))?", re.IGNORECASE)
_NAME = re.compile(r"""'((?:[^']|'')*)'|"([^"]*)"|(\w+(?:\.\w+)+)""")
_CLAUSES = "SELECT WHERE GROUP_BY HAVING QUALIFY WINDOW ORDER_BY LIMIT UNION EXCEPT INTERSECT"


class FileSources:
    def __init__(self, engine: Engine, database: duckdb.DuckDBPyConnection) -> None:
        self._engine, self._database = engine, database
        self._folder, self._quote = engine.project.folder, engine.quote
        self._parsed: dict[str, tuple[str, list[str], csv_sources.Faults]] = {}
        self._views: dict[str, str] = {}
        self._numbers = itertools.count()

    def resolve(self, source: str, role: str | None = None) -> str:
        """A source as a table name or a SELECT. `role` is its name in the project file."""
        named = files.tables_named(source, self._folder, files.NAMED)
        if files.is_path(source):
            return self._select(files.locate(source, self._folder), source, role)
        if source in named:
            return self._select(named[source], source, role)
        for start, end, path in reversed(list(_paths_read_by(source))):
            source = (
                f"{source[:start]} {self._view(files.locate(path, self._folder))}{source[end:]}"
            )
        for name, path in files.tables_named(source, self._folder, files.NAMED).items():
            self._create(self._quote(name), self._select(path))
        for name, path in files.tables_named(source, self._folder, [".duckdb"]).items():
            if re.search(rf'\b{name}"?\.', source):
                self._attach(path, name)
        return source

    def _select(self, path: str, as_source: str | None = None, role: str | None = None) -> str:
        """A file as a SELECT: for the user's own SQL, or else standing `as_source` by itself."""
        if inside := _IN_DATABASE.fullmatch(path):
            return f"select * from {self._table_in(inside[1], inside[2], role)}"
        if not files.is_parsed(path):
            return f"select * from {self._view(path)}"
        if path not in self._parsed:
            rows, faults = csv_sources.read(path, self._engine.project)
            self._parsed[path] = self._engine.load("file", rows).text, rows.column_names, faults
        table, names, faults = self._parsed[path]
        columns = {name: self._quote(name) for name in names}
        if as_source:
            found = csv_sources.roles(as_source, names, faults, self._engine.project)
            for wanted, name in found.items():
                value = _failing(str(faults[name]), "double") if name in faults else columns[name]
                columns[name if name.lower() == wanted.lower() else wanted] = value
        return f"select {self._listed(columns)} from {table}"

    def _view(self, path: str) -> str:
        """It has the file's name, which a SELECT may use as DuckDB's own alias for the file."""
        if path not in self._views:
            parquet = not (files.is_parsed(path) or _IN_DATABASE.fullmatch(path))
            select = self._parquet(path) if parquet else self._select(path)
            schema = f"file_{next(self._numbers)}"
            self._database.execute(f"create schema {schema}")
            view = f"{schema}.{self._quote(Path(path).name.partition('.')[0] or 'file')}"
            self._create(view, select)
            self._views[path] = view
        return self._views[path]

    def _parquet(self, path: str) -> str:
        """Left alone, DuckDB casts all files to the first one's types, and INT96 to local time."""
        pattern = files.parquet_pattern(path)
        found = files.visible(pattern, (each for [each] in self._rows("from glob(?)", pattern)))
        if not found:
            raise QueryError(f"no file matches {pattern}")
        layouts: dict[str, list[tuple[str, ...]]] = defaultdict(list)
        for file, *column in self._rows(
            "select file_name, name, type, converted_type, logical_type, scale, precision"
            " from parquet_schema(?)",
            found,
        ):
            layouts[file].append(tuple(column))
        alike = defaultdict(list)
        for file, schema in layouts.items():
            alike[frozenset(schema)].append(file)

        scans = {
            layout: f"read_parquet([{', '.join(map(literal, group))}])"
            for layout, group in alike.items()
        }
        types = {
            layout: {name: kind for name, kind, *_ in self._rows(f"describe from {scan}")}
            for layout, scan in scans.items()
        }
        everywhere = {name.lower(): name for each in types.values() for name in each}
        selects = []
        for layout, scan in scans.items():
            instants = {name for name, stored, *_ in layout if stored == "INT96"}
            own = {name.lower(): (name, kind) for name, kind in types[layout].items()}
            columns = {}
            for lower, title in everywhere.items():
                name, kind = own.get(lower, (title, None))
                columns[title] = self._quote(name)
                if kind is None:
                    columns[title] = _failing(f"{alike[layout][0]} has no column '{title}'")
                elif name in instants and kind.startswith("TIMESTAMP"):
                    columns[title] = f"timezone('UTC', cast({columns[title]} as timestamp))"
                elif kind == "FLOAT" and len(scans) > 1:  # or another file's integers are rounded
                    columns[title] = f"cast({columns[title]} as double)"
            selects.append(f"select {self._listed(columns)} from {scan}")
        return " union all ".join(selects)

    def _table_in(self, path: str, wanted: str | None, role: str | None) -> str:
        """The table that is named after the file, else the only one, else that of the role."""
        database = self._attach(path, Path(path).stem)
        tables = {
            f"{schema}.{name}".removeprefix("main.").lower(): (database, schema, name)
            for schema, name in self._rows(
                'select "schema", name from (show all tables) where database = ?', database
            )
        }
        wanted = wanted or (next(iter(tables)) if len(tables) == 1 else role) or ""
        if wanted.lower() not in tables:
            raise QueryError(
                f"{path} holds {listing(tables, 12) or 'no table'}; "
                f"name one, as in {Path(path).name}/{next(iter(tables), 'table')}"
            )
        return ".".join(map(self._quote, tables[wanted.lower()]))

    def _attach(self, path: str, name: str) -> str:
        attached = dict(self._rows("select path, database_name from duckdb_databases()"))
        path = str(Path(path).resolve())
        if path not in attached:
            name += f"_{next(self._numbers)}" * (name in attached.values())
            self._database.execute(f"attach {literal(path)} as {self._quote(name)} (read_only)")
        return attached.get(path, name)

    def _create(self, view: str, select: str) -> None:
        self._database.execute(f"create or replace view {view} as {select}")

    def _rows(self, sql: str, *parameters: object) -> list[Any]:
        return self._database.execute(sql, parameters).fetchall()

    def _listed(self, columns: dict[str, str]) -> str:
        return ", ".join(f"{value} as {self._quote(name)}" for name, value in columns.items())


def _paths_read_by(select: str) -> Iterator[tuple[int, int, str]]:
    """Where a file stands as a table, as in `from 'orders.csv'`, and its path."""
    import sqlglot

    try:
        tokens = sqlglot.tokenize(select, "duckdb")
    except sqlglot.TokenError:  # DuckDB will say what is wrong
        return
    in_from, before = [False], ["", ""]
    for token in tokens:
        kind = token.token_type.name
        name = _NAME.match(select, token.start)
        if name and in_from[-1] and before[-1] in ("FROM", "JOIN", "COMMA"):
            path = (name[1] or name[2] or name[3] or "").replace("''", "'")
            if path.lower().endswith(files.SUFFIXES):
                yield *name.span(), path
        if kind in ("L_PAREN", "L_BRACKET"):
            in_from.append(False)
        elif kind in ("R_PAREN", "R_BRACKET"):
            in_from = in_from[:-1] or [False]
        elif kind in _CLAUSES.split():
            in_from[-1] = False
        elif kind == "JOIN" or (kind == "FROM" and before[-1] != "DISTINCT"):
            in_from[-1] = True
        before.append(kind)


def _failing(message: str, kind: str | None = None) -> str:
    """Failing only when it is read, a bad column stops no other metric."""
    failure = f"error({literal(OWN_WORDS + message)})"
    return f"cast({failure} as {kind})" if kind else failure


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
