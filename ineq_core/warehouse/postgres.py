"""Postgres as the engine: unlogged scratch tables in ineq's schema, on a few connections."""

import io
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue

import psycopg2
import pyarrow as pa
from psycopg2 import errors
from psycopg2.extensions import connection as Connection
from psycopg2.extensions import cursor as Cursor
from pyarrow import csv

from ineq_core.config import Project
from ineq_core.errors import IneqError
from ineq_core.warehouse import postgres_kept
from ineq_core.warehouse.engine import (
    HASHES,
    INTEGERS,
    NUMBERS,
    BadData,
    Engine,
    Fetched,
    Kind,
    MissingTable,
    QueryError,
)
from ineq_core.warehouse.templates import Sql, TableName, native
from ineq_core.warehouse.waiting import LockWatch

# These hold for ineq's own connections only. Every step is one pass into a hash table; sources
# are often views with poor row estimates, on which the planner would sort or loop instead.
_SETTINGS = {
    "jit": "off",
    "enable_nestloop": "off",
    "enable_mergejoin": "off",
    "enable_sort": "off",
    "max_parallel_workers_per_gather": "0",
    # A shared hash table lives in /dev/shm, of which a container often has only 64 MB.
    "enable_parallel_hash": "off",
    "hash_mem_multiplier": "1",
    # These connections write scratch tables only, which need not wait for a disk or a standby.
    "synchronous_commit": "off",
    "DateStyle": "ISO",
    "extra_float_digits": "3",
}
# With only hash joins allowed, no plan on fewer rows is bad enough to repay the statistics.
ANALYZE_FROM = 20_000
# Each hash table and sort may take `work_mem`, and a statement has up to this many large ones.
LARGE_TABLES = 4
_TYPES = {
    pa.int32(): "integer",
    pa.int64(): "bigint",
    pa.float64(): "double precision",
    pa.bool_(): "boolean",
    pa.string(): "text",
    pa.large_string(): "text",
    pa.date32(): "date",
    pa.timestamp("us"): "timestamp",
    pa.timestamp("us", "UTC"): "timestamptz",
}
# These reduce many rows to few in one statement, with a parallel worker for each idle turn.
_UNSHARED = {"kept/in_log", "kept/in_sightings", "labels", "source_days", "groups/largest_values"}
_ANY_HASH = "hash_array_extended(array[{}], {})"
_HASHES = {
    **dict.fromkeys(INTEGERS, "hashint8extended({}, {})"),
    "uuid": "uuid_hash_extended({}, {})",
    "timestamp": "timestamp_hash_extended({}, {})",
    "timestamptz": "timestamp_hash_extended({} at time zone interval '0', {})",
    "text": 'hashtextextended(cast({} as text) collate "C", {})',
}


class PostgresEngine(Engine):
    dialect = "postgres"
    joins_faster_in_order = True
    keeps = True

    def __init__(self, project: Project, connect: Callable[[], Connection]) -> None:
        super().__init__(project)
        self._connect = connect
        self._watch = LockWatch(connect, project.engine.lock_wait_minutes)
        self._schema = self.quote(project.schema_name)
        self._connections: list[Connection] = []
        self._tables: set[str] = set()
        self._idle: SimpleQueue[Connection] = SimpleQueue()
        with self._errors(), self._cursor() as cursor:
            # The lock dies with this process, which tells the next run that our tables are litter.
            cursor.execute("select pg_advisory_lock(%s)", [int(self.key, 16)])
            self._sweep(cursor)

    def close(self) -> None:
        self._cancel()
        for connection in self._connections[1:]:
            connection.close()
        with suppress(psycopg2.Error), self._connections[0].cursor() as cursor:
            if self._tables:
                _drop_unless_held(cursor, ", ".join(self._tables))
        self._connections[0].close()

    def computed_once(self, subquery: Sql) -> Sql:
        """Else the planner writes a column's expression out again wherever it is used."""
        return Sql(f"{subquery.text.removesuffix(')')}offset 0)")

    def shares(self, id_kinds: set[Kind], count: int | None = None) -> list[Sql | None]:
        """Postgres's own parallel plans run no window function, and slow a large grouping."""
        count = self.workers if count is None else count
        # Equal ids must hash alike, as 1 and 1.0 must. An array uses its type's own hash.
        hashed = "hash_array(array[unit_id])"
        if id_kinds <= set(NUMBERS):
            function = "hashint8" if id_kinds <= set(INTEGERS) else "hashfloat8"
            hashed = f"{function}(coalesce(unit_id, 0))"
        conditions = (native(f"({hashed} & 65535) % {count} = {n}") for n in range(count))
        return [None] if count == 1 else list(conditions)

    def fetch(self, name: str, /, **parameters: object) -> Fetched:
        if name not in _UNSHARED:
            return super().fetch(name, **parameters)
        with self._statement(name, parameters) as sql:
            idle = sum(self._turns.acquire(blocking=False) for _ in range(self.workers - 1))
            try:
                return self._fetch(f"set local max_parallel_workers_per_gather = {idle}; {sql}")
            finally:
                for _ in range(idle):
                    self._turns.release()

    def bytewise(self, text: str) -> str:
        return f'({text}) collate "C"'

    def row_hash(self, columns: dict[str, Kind]) -> Sql:
        hashes = (
            f"coalesce({_HASHES.get(kind, _ANY_HASH).format(f'log.{name}', seed)}, 0)"
            for seed, (name, kind) in enumerate(columns.items(), 1)
        )
        # Hashed once more, or two rows could swap a value and leave the sum as it was.
        return native(f"(hashint8({' # '.join(hashes)}) & {HASHES - 1})")

    def take_kept(self) -> list[Sql]:
        with self._errors(), self._cursor() as cursor:
            names = postgres_kept.take(cursor, self._schema, lambda: self._scratch_name("kept"))
        return list(map(TableName, names))

    def leave_kept(self, tables: list[Sql]) -> None:
        with self._errors(), self._cursor() as cursor:
            postgres_kept.leave(cursor, self._schema, [table.text for table in tables])

    def clear_shelf(self, but: Collection[str]) -> None:
        with self._errors(), self._cursor() as cursor:
            for table, run_key in self._tables_like(cursor, "^entries_[0-9a-f]{16}_[0-9]+$"):
                if run_key not in but:
                    _drop_unless_held(cursor, table)

    def _store(self, run_key: str, tables: list[str]) -> None:
        renamings = (
            f"alter table {table} rename to entries_{run_key}_{number:02};"
            for number, table in enumerate(tables)
        )
        if tables:
            self._execute("".join(renamings))
        self._tables -= set(tables)

    def _recall(self, run_key: str) -> list[str]:
        with self._cursor() as cursor:
            return [table for table, _ in self._tables_like(cursor, f"^entries_{run_key}_[0-9]+$")]

    def _scratch_name(self, name: str) -> str:
        self._tables.add(table := f"{self._schema}.{super()._scratch_name(name)}")
        return table

    def _tables_like(self, cursor: Cursor, pattern: str) -> list[tuple[str, str]]:
        """Those in ineq's schema, in order, each with the key in its name."""
        cursor.execute(
            "select relname, split_part(relname, '_', 2) from pg_class"
            " where relname ~ %s and relkind = 'r' and relnamespace = to_regnamespace(%s)"
            " order by relname",
            [pattern, self._schema],
        )
        return [(f"{self._schema}.{table}", key) for table, key in cursor.fetchall()]

    def _sweep(self, cursor: Cursor) -> None:
        """Drops the scratch tables of runs that have died."""
        for table, key in self._tables_like(cursor, "^scratch_[0-9a-f]{12}_[0-9]+(_[a-z_]+)?$"):
            cursor.execute("select pg_try_advisory_xact_lock(%s)", [int(key, 16)])
            if cursor.fetchall()[0][0]:
                _drop_unless_held(cursor, table)

    @contextmanager
    def _cursor(self) -> Iterator[Cursor]:
        try:
            connection = self._idle.get_nowait()
        except Empty:
            connection = self._open()
        try:
            with connection.cursor() as cursor:
                yield cursor
        finally:
            self._idle.put(connection)

    def _open(self) -> Connection:
        connection = self._connect()
        connection.autocommit, connection.cursor_factory = True, self._watch.cursor
        self._connections.append(connection)
        settings = _SETTINGS | {
            "lock_timeout": self._watch.lock_timeout,
            "TimeZone": self.project.timezone.key,
            "work_mem": f"{self.project.engine.memory_mb * 1024 // LARGE_TABLES}kB",
        }
        with connection.cursor() as cursor:
            cursor.execute(
                "select set_config(name, wanted, false) from unnest(%s, %s) as ours (name, wanted)",
                [list(settings), list(settings.values())],
            )
            # Ends a statement whose client was killed. Postgres on Windows refuses it.
            with suppress(errors.InvalidParameterValue):
                cursor.execute("set client_connection_check_interval = '1s'")
        return connection

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except psycopg2.Error as error:
            message = error.diag.message_primary or " ".join(str(error).split())
            if isinstance(error, errors.LockNotAvailable):
                raise self._watch.gave_up() from None
            if isinstance(error, errors.UndefinedTable):
                raise MissingTable(message, "42P01") from None
            # Classes 21 and 22 are bad values; P0 is a user's function raising an error.
            state = error.pgcode or ""
            if state[:2] in ("21", "22", "P0"):
                raise BadData(message, state) from None
            if isinstance(error, psycopg2.OperationalError | psycopg2.InterfaceError):
                raise IneqError(f"The warehouse failed: {message}") from None
            raise QueryError(message, state) from None

    def _execute(self, sql: str) -> None:
        with self._cursor() as cursor:
            cursor.execute(sql)

    def _describe(self, sql: str) -> dict[str, str]:
        with self._cursor() as cursor:
            cursor.execute(sql)
            columns = list(cursor.description or ())
            cursor.execute(
                "select format_type(type, null) from unnest(%s::oid[]) as type",
                [[column.type_code for column in columns]],
            )
            return {column.name: row[0] for column, row in zip(columns, cursor, strict=True)}

    def _fetch(self, sql: str) -> Fetched:
        with self._cursor() as cursor:
            cursor.execute(sql)
            return Fetched([column.name for column in cursor.description or ()], cursor.fetchall())

    def _create(self, table: str, sql: str) -> None:
        with self._cursor() as cursor:
            memory = f"set local work_mem = '{self.project.engine.memory_mb * 3 // 4}MB';"
            cursor.execute(
                # The reading of the log has only one large table.
                memory * table.endswith("_sightings")
                + f"create unlogged table {table} with (autovacuum_enabled = false) as {sql}"
            )
            if cursor.rowcount >= ANALYZE_FROM:
                cursor.execute(f"set local default_statistics_target = 5; analyze {table}")

    def _load(self, table: str, rows: pa.Table) -> None:
        with self._cursor() as cursor:
            create_table(cursor, table, rows, "unlogged")

    def _drop(self, table: str) -> None:
        self._execute(f"drop table if exists {table}")
        self._tables.remove(table)

    def _cancel(self) -> None:
        for connection in self._connections:
            if not connection.closed and connection.info.transaction_status:
                with suppress(psycopg2.Error):
                    connection.cancel()


def _drop_unless_held(cursor: Cursor, tables: str) -> None:
    """A dead run's last statement may still hold a table; a later run gets it."""
    with suppress(errors.LockNotAvailable, errors.InsufficientPrivilege):
        cursor.execute(f"set local lock_timeout = '2s'; drop table if exists {tables}")


def create_table(cursor: Cursor, table: str, rows: pa.Table, persistence: str = "") -> None:
    columns = ", ".join(f'"{field.name}" {_TYPES[field.type]}' for field in rows.schema)
    text = io.BytesIO()
    csv.write_csv(rows, text)
    text.seek(0)
    cursor.execute(f"create {persistence} table {table} ({columns})")
    cursor.copy_expert(f"copy {table} from stdin (format csv, header)", text)
    cursor.execute(f"analyze {table}")
