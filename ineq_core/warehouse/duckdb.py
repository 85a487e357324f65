"""DuckDB as the engine, in this process, over Parquet or CSV files."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb
import pandas as pd
import pyarrow as pa

from ineq_core.config import Project
from ineq_core.warehouse import files
from ineq_core.warehouse.engine import BadData, Engine, MissingTable, QueryError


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
        self._in_memory = tables is not None
        for name, rows in (tables or {}).items():
            self._load(name, rows)

    def close(self) -> None:
        self._database.close()
        self._spill.cleanup()

    def source_select(self, source: str) -> str:
        if self._in_memory:
            return super().source_select(source)
        if files.is_path(source):
            return _read(files.locate(source, self.project.folder))
        with self._errors():
            for name, path in files.tables_named(source, self.project.folder).items():
                self._database.execute(
                    f"create or replace view {self.quote(name)} as {_read(path)}"
                )
        return super().source_select(source)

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
            message = str(error).splitlines()[0].rstrip("!.")
            if isinstance(error, duckdb.CatalogException) and "Table with name" in message:
                raise MissingTable(message) from None
            if isinstance(error, duckdb.DataError | duckdb.InvalidInputException):
                raise BadData(message) from None
            raise QueryError(message) from None

    def _describe(self, sql: str) -> dict[str, str]:
        with self._cursor() as cursor:
            return {name: kind for name, kind, *_ in cursor.execute(f"describe {sql}").fetchall()}

    def _fetch(self, sql: str) -> pd.DataFrame:
        with self._cursor() as cursor:
            return cursor.execute(sql).df()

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


def _read(path: str) -> str:
    if files.is_csv(path):
        # Types are judged on the whole file: a sample could take a column of 1.5 for integers.
        return f"select * from read_csv({_literal(path)}, sample_size = -1)"
    pattern = f"{path}/**/*.parquet" if Path(path).is_dir() else path
    return f"select * from read_parquet({_literal(pattern)})"
