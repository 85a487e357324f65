"""DuckDB as the engine, in this process, over Parquet or CSV files."""

import os
import shutil
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa

from ineq_core.config import Project
from ineq_core.errors import IneqError
from ineq_core.resources import private_home
from ineq_core.warehouse.duckdb_files import FileSources, literal
from ineq_core.warehouse.engine import (
    HASHES,
    BadData,
    Engine,
    Fetched,
    Kind,
    MissingTable,
    QueryError,
)
from ineq_core.warehouse.shelf import FileShelf
from ineq_core.warehouse.templates import Sql, TableName, native

# DuckDB has no SQLSTATE, so these stand in.
_STATES: dict[tuple[type[duckdb.Error], ...], str] = {
    (duckdb.ConversionException,): "22018",
    (duckdb.OutOfRangeException,): "22003",
    (duckdb.DataError, duckdb.InvalidInputException): "22000",
    (duckdb.BinderException, duckdb.CatalogException, duckdb.ParserException): "42000",
    (duckdb.OutOfMemoryException,): "53200",
    (duckdb.InterruptException,): "57014",
    (duckdb.IOException, duckdb.PermissionException): "58030",
}

# What DuckDB needs to join and aggregate while it spills the rest to disk.
MB_PER_THREAD = 256


class DuckDBEngine(Engine):
    dialect = "duckdb"
    keeps = True

    def __init__(self, project: Project, tables: dict[str, pa.Table] | None = None) -> None:
        """`tables` are sources in memory. With them, no file is looked for."""
        super().__init__(project)
        self._spill = tempfile.TemporaryDirectory(prefix="ineq-")
        config: dict[str, Any] = {"temp_directory": self._spill.name}
        if tables is None:
            memory = max(project.engine.memory_mb * self.workers, MB_PER_THREAD)
            threads = min(memory // MB_PER_THREAD, os.cpu_count() or 1)
            config |= {"memory_limit": f"{memory}MiB", "threads": threads}
        self._database = duckdb.connect(config=config | {"preserve_insertion_order": False})
        self._database.execute(f"set global TimeZone = {literal(project.timezone.key)}")
        self._running: set[duckdb.DuckDBPyConnection] = set()
        self._kept = project.folder / ".ineq" / "kept" / f"{project.schema_name}.duckdb"
        self._files = FileSources(self, self._database) if tables is None else None
        for name, rows in (tables or {}).items():
            self._load(name, rows)

    def close(self) -> None:
        self._database.close()
        self._spill.cleanup()

    def row_hash(self, columns: dict[str, Kind]) -> Sql:
        values = ", ".join(
            f"cast(log.{name} as text)" if kind == "text" else f"log.{name}"
            for name, kind in columns.items()
        )
        # Hashed once more, or two rows could swap a value and leave the sum as it was.
        return native(f"cast(hash(hash({values})) & {HASHES - 1} as integer)")

    def take_kept(self) -> list[Sql]:
        taken = Path(self._spill.name, "taken.duckdb")
        with suppress(OSError, duckdb.Error), self._cursor() as cursor:
            shutil.move(self._kept, taken)
            cursor.execute(f"attach {literal(str(taken))} as taken")
            cursor.execute("select table_name from duckdb_tables() where database_name = 'taken'")
            return [TableName(f"taken.{name}") for [name] in sorted(cursor.fetchall())]
        return []

    def leave_kept(self, tables: list[Sql]) -> None:
        """A project folder that cannot be written keeps nothing."""
        written = Path(self._spill.name, "kept.duckdb")
        with suppress(OSError, duckdb.Error), self._cursor() as cursor:
            private_home(self.project.folder)
            self._kept.parent.mkdir(0o700, exist_ok=True)  # it will hold unit ids
            cursor.execute(f"attach {literal(str(written))} as written")
            for number, table in enumerate(tables):
                cursor.execute(f"create table written.kept_{number:02} as from {table.text}")
            cursor.execute("detach written")
            shutil.move(written, self._kept)

    def clear_shelf(self, but: Collection[str]) -> None:
        FileShelf(self.project).clear(but)

    def _store(self, run_key: str, tables: list[str]) -> None:
        paths = FileShelf(self.project).new_paths(run_key, len(tables))
        for table, path in zip(tables, paths, strict=True):
            self._database.table(table).write_parquet(str(path))

    def _recall(self, run_key: str) -> list[str]:
        paths = FileShelf(self.project).paths(run_key)
        return [f"read_parquet({literal(str(path))})" for path in paths]

    def names(self, texts: list[str]) -> Sql:
        return native(", ".join(f"decode(unhex('{t.encode().hex()}'))" for t in texts))

    def source_select(self, source: str, role: str | None = None) -> str:
        if self._files:
            with self._errors():
                source = self._files.resolve(source, role)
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
        except duckdb.OutOfMemoryException:
            raise IneqError("DuckDB ran out of memory. Raise engine.memory_mb.") from None
        except duckdb.Error as error:
            message = str(error).splitlines()[0].rstrip("!.").removeprefix("Invalid Input Error: ")
            state = next((s for kinds, s in _STATES.items() if isinstance(error, kinds)), "")
            if isinstance(error, duckdb.CatalogException) and "Table with name" in message:
                raise MissingTable(message, "42P01") from None
            if isinstance(error, duckdb.DataError | duckdb.InvalidInputException):
                raise BadData(message, state) from None
            raise QueryError(message, state) from None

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
