"""DuckDB as the engine, in this process, over Parquet or CSV files."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb
import pyarrow as pa

from ineq_core.config import Project
from ineq_core.warehouse import csv_sources, files
from ineq_core.warehouse.engine import BadData, Engine, Fetched, MissingTable, QueryError, Shape
from ineq_core.warehouse.templates import Sql, native

DIRECT_INDEX_BYTES = 2**28
# With more, clearing and merging the arrays costs more than hashing.
MAX_DIRECT_AGGREGATES = 12


class DuckDBEngine(Engine):
    dialect = "duckdb"
    word_bits = 127
    series_per_batch = 16  # Its scans are cheap, and skip the days outside a window.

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

    def words(self, numbers: list[int]) -> pa.Array:
        if max(numbers, default=0).bit_length() <= Engine.word_bits:
            return super().words(numbers)
        stored = pa.array([number.to_bytes(16, "little") for number in numbers], pa.binary(16))
        return pa.opaque(stored.type, "hugeint", "DuckDB").wrap_array(stored)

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
            self._parsed[path] = self.load(rows).text, rows.column_names, faults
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

    def _create(self, table: str, sql: str, shape: Shape) -> None:
        with self._cursor() as cursor:
            cursor.execute(f"set perfect_ht_threshold = {_direct_index_bits(sql)}")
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


def _direct_index_bits(sql: str) -> int:
    """DuckDB groups whole-number ids faster in an array, which it holds in memory for each thread.

    This is the size of array, in bits of the ids' range, that the statement's aggregates may fill.
    """
    aggregates = len(re.findall(r"\b(SUM|BIT_OR|MIN|MAX|COUNT|BOOL_OR)\(", sql))
    if aggregates > MAX_DIRECT_AGGREGATES:
        return 0
    return (DIRECT_INDEX_BYTES // (16 * (1 + aggregates))).bit_length() - 1


def _literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
