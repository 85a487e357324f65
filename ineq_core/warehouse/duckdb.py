"""DuckDB as the engine, in this process, over Parquet or CSV files."""

import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb
import pyarrow as pa

from ineq_core.config import Project
from ineq_core.warehouse import csv_sources, files
from ineq_core.warehouse.engine import BadData, Engine, Fetched, MissingTable, QueryError
from ineq_core.warehouse.shelf import FileShelf
from ineq_core.warehouse.templates import Sql, native


class DuckDBEngine(Engine):
    dialect = "duckdb"

    def __init__(self, project: Project, tables: dict[str, pa.Table] | None = None) -> None:
        """`tables` are sources in memory. With them, no file is looked for."""
        super().__init__(project)
        self._spill = tempfile.TemporaryDirectory(prefix="ineq-")
        self._database = duckdb.connect(
            config={"temp_directory": self._spill.name, "preserve_insertion_order": False}
        )
        self._database.execute(f"set global TimeZone = {_literal(project.timezone.key)}")
        self._running: set[duckdb.DuckDBPyConnection] = set()
        self._parsed: dict[str, tuple[str, list[str], csv_sources.Faults]] = {}
        self._in_memory = tables is not None
        for name, rows in (tables or {}).items():
            self._load(name, rows)

    def close(self) -> None:
        self._database.close()
        self._spill.cleanup()

    def clear_shelf(self, but: Collection[str]) -> None:
        FileShelf(self.project).clear(but)

    def _store(self, run_key: str, tables: list[str]) -> None:
        paths = FileShelf(self.project).new_paths(run_key, len(tables))
        for table, path in zip(tables, paths, strict=True):
            self._database.table(table).write_parquet(str(path))

    def _recall(self, run_key: str) -> list[str]:
        paths = FileShelf(self.project).paths(run_key)
        return [f"read_parquet({_literal(str(path))})" for path in paths]

    def names(self, texts: list[str]) -> Sql:
        return native(", ".join(f"decode(unhex('{t.encode().hex()}'))" for t in texts))

    def source_select(self, source: str) -> str:
        if self._in_memory:
            return super().source_select(source)
        folder = self.project.folder
        named = files.tables_named(source, folder)
        with self._errors():
            if files.is_path(source):
                return self._read(files.locate(source, folder), as_source=source)
            if source in named:
                return self._read(named[source], as_source=source)
            for name, path in named.items():
                self._database.execute(
                    f"create or replace view {self.quote(name)} as {self._read(path)}"
                )
        return super().source_select(source)

    def _read(self, path: str, as_source: str | None = None) -> str:
        """A file as a SELECT: for the user's own SQL, or else standing `as_source` by itself."""
        if not files.is_csv(path):
            pattern = f"{path}/**/*.parquet" if Path(path).is_dir() else path
            return f"select * from read_parquet({_literal(pattern)})"
        if path not in self._parsed:
            rows, faults = csv_sources.read(path, self.project)
            self._parsed[path] = self.load("csv", rows).text, rows.column_names, faults
        table, names, faults = self._parsed[path]
        columns = {name: self.quote(name) for name in names}
        if as_source:
            for role, name in csv_sources.roles(as_source, names, faults, self.project).items():
                # Failing only when it is read, a bad cell stops no other metric.
                failure = name in faults and f"cast(error({_literal(str(faults[name]))}) as double)"
                columns[name if name.lower() == role.lower() else role] = failure or columns[name]
        listed = ", ".join(f"{value} as {self.quote(name)}" for name, value in columns.items())
        return f"select {listed} from {table}"

    @contextmanager
    def _cursor(self) -> Iterator[duckdb.DuckDBPyConnection]:
        with self._database.cursor() as cursor:
            self._running.add(cursor)
            try:
                yield cursor
            finally:
                self._running.discard(cursor)

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except duckdb.Error as error:
            message = str(error).splitlines()[0].rstrip("!.").removeprefix("Invalid Input Error: ")
            if isinstance(error, duckdb.CatalogException) and "Table with name" in message:
                raise MissingTable(message) from None
            if isinstance(error, duckdb.DataError | duckdb.InvalidInputException):
                raise BadData(message) from None
            raise QueryError(message) from None

    def _describe(self, sql: str) -> dict[str, str]:
        with self._cursor() as cursor:
            return {name: kind for name, kind, *_ in cursor.execute(f"describe {sql}").fetchall()}

    def _fetch(self, sql: str) -> Fetched:
        with self._cursor() as cursor:
            rows = cursor.execute(sql).fetchall()
            return Fetched([name for name, *_ in cursor.description], rows)

    def _create(self, table: str, sql: str) -> None:
        with self._cursor() as cursor:
            cursor.execute(f"create table {table} as {sql}")

    def _load(self, table: str, rows: pa.Table) -> None:
        with self._cursor() as cursor:
            cursor.from_arrow(rows).create(table)

    def _drop(self, table: str) -> None:
        with self._cursor() as cursor:
            cursor.execute(f"drop table {table}")

    def _cancel(self) -> None:
        for cursor in list(self._running):
            cursor.interrupt()


def _literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
