"""The Postgres that holds ineq's schema."""

import io
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import Any

import pandas as pd
import psycopg2
import pyarrow as pa
import sqlalchemy as sa
from psycopg2.extensions import connection as RawConnection
from pyarrow import csv
from sqlalchemy.exc import ArgumentError, DBAPIError

from ineq_core.audit.model import Rows
from ineq_core.errors import IneqError, InputError

_DEFAULTS = {"connect_timeout": "10", "application_name": "ineq", "keepalives_idle": "60"}


class Database:
    def __init__(self, url: str, schema: str) -> None:
        self.schema = schema
        self.url = _parsed(url)
        self.latest_url: Callable[[], str] = lambda: url
        """Asked when a connection is refused, since a password or token may have been replaced."""
        self._pool = sa.create_engine(
            self.url, creator=self.connect, pool_pre_ping=True, hide_parameters=True
        )

    def close(self) -> None:
        self._pool.dispose()

    def connect(self) -> RawConnection:
        """A new connection, on which names mean what they mean to the user."""
        url = self.url
        try:
            try:
                return self._connect(url)
            except psycopg2.OperationalError:
                self.url = _parsed(self.latest_url())
                if self.url == url:
                    raise
                return self._connect(self.url)
        except psycopg2.Error as error:
            raise IneqError(
                f"Cannot connect to Postgres: {_first_line(error)}. "
                "Check INEQ_WAREHOUSE_URL, or in Airflow the connection ineq_warehouse."
            ) from None

    def _connect(self, url: sa.URL) -> RawConnection:
        arguments, keywords = self._pool.dialect.create_connect_args(url)
        return psycopg2.connect(*arguments, **keywords)

    def sibling(self, name: str) -> sa.URL:
        """Another database on the same server, which is created if it is missing."""
        with self._errors(), closing(self.connect()) as connection:
            connection.autocommit = True
            cursor = connection.cursor()
            cursor.execute("select from pg_database where datname = %s", [name])
            if not cursor.rowcount:
                cursor.execute(f'create database "{name}"')
        return self.url.set(database=name)

    @contextmanager
    def transaction(self, snapshot: bool = False) -> Iterator[sa.Connection]:
        """Bare table names mean ineq's. With `snapshot`, all reads see the same moment."""
        with self._errors(), self._pool.connect() as connection:
            # Named, since under a stricter default a writer would not see what it had waited for.
            level = "REPEATABLE READ" if snapshot else "READ COMMITTED"
            with connection.execution_options(isolation_level=level).begin():
                connection.exec_driver_sql(f'set local search_path = "{self.schema}"')
                yield connection

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except (DBAPIError, psycopg2.Error) as error:
            cause = error.orig if isinstance(error, DBAPIError) else error
            raise IneqError(
                f"Postgres failed in schema {self.schema}: {_first_line(cause)}."
            ) from None


def _parsed(url: str) -> sa.URL:
    try:
        given = sa.make_url(url)
    except (ArgumentError, ValueError):
        given = None
    # An @ left in the host means that part of the password would be shown as one.
    if not given or not given.drivername.startswith("postgres") or "@" in (given.host or ""):
        raise InputError(
            "The warehouse URL must look like postgresql://user:password@host:5432/database, "
            "with special characters in the password percent-encoded."
        )
    options = _DEFAULTS | dict(given.query) | {"client_encoding": "utf8"}
    return given.set(drivername="postgresql+psycopg2", query=options)


def _first_line(error: object) -> str:
    return str(error).strip().partition("\n")[0].rstrip(".")


def execute(connection: sa.Connection, sql: str, **parameters: object) -> sa.CursorResult[Any]:
    return connection.execute(sa.text(sql), parameters)


def fetch(connection: sa.Connection, sql: str, **parameters: object) -> Rows:
    found = execute(connection, sql, **parameters)
    return Rows(found.keys(), map(dict, found.mappings()))


def lock(connection: sa.Connection, name: str) -> None:
    """Until this transaction ends, others that take this lock in this schema wait."""
    execute(
        connection,
        "select pg_advisory_xact_lock(hashtext(current_setting('search_path')), hashtext(:name))",
        name=name,
    )


def copy_into(connection: sa.Connection, table: str, rows: pd.DataFrame) -> None:
    """The table must have every column of `rows`. NaN becomes NULL."""
    # Before version 22, Arrow cannot write a time whose zone is an offset.
    instants = {name: rows[name].dt.tz_convert("UTC") for name in rows.select_dtypes("datetimetz")}
    text = io.BytesIO()
    csv.write_csv(pa.Table.from_pandas(rows.assign(**instants), preserve_index=False), text)
    text.seek(0)
    cursor: Any = connection.connection.cursor()
    with cursor:
        cursor.copy_expert(
            f"copy {table} ({', '.join(rows.columns)}) from stdin (format csv, header)", text
        )
