"""Statements on Postgres that say what they wait for, and that a signal can end."""

import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, suppress
from typing import Any

import psycopg2
from psycopg2.extensions import connection as Connection
from psycopg2.extensions import cursor as Cursor

from ineq_core.errors import IneqError

progress = logging.getLogger("ineq.progress")

FIRST_LOOK_SECONDS, LONGEST_PAUSE_SECONDS = 3.0, 60.0
_AWAITED = """
    select cast(relation as regclass), array_to_string(pg_blocking_pids(pid), ', ')
    from pg_locks where pid = %s and not granted and relation is not null
"""


class LockWatch:
    def __init__(self, connect: Callable[[], Connection], minutes: float) -> None:
        self._connect, self._minutes = connect, minutes
        self._awaited = "a source"
        self.lock_timeout = f"{max(1, round(minutes * 60_000))}ms"

    def cursor(self, connection: Connection, name: str | bytes | None = None) -> Cursor:
        """For a connection's `cursor_factory`."""
        cursor = _WatchedCursor(connection, name)
        cursor.look = self._look
        return cursor

    def gave_up(self) -> IneqError:
        return IneqError(
            f"Gave up after {self._minutes:g} minutes of waiting for {self._awaited}. "
            "Run again when its load has ended, or raise engine.lock_wait_minutes."
        )

    def _look(self, process: int) -> None:
        # A role at its limit of connections just goes without the news.
        with suppress(IneqError, psycopg2.Error), closing(self._connect()) as connection:
            cursor = connection.cursor()
            cursor.execute(_AWAITED, [process])
            for table, holders in cursor:
                awaited = f"{table}, which Postgres process {holders} has locked"
                if awaited != self._awaited:
                    progress.warning("Waiting up to %g minutes for %s.", self._minutes, awaited)
                self._awaited = awaited


class _WatchedCursor(Cursor):
    look: Callable[[int], None]

    def execute(self, query: Any, vars: Any = None) -> None:
        """In a thread of its own, since Python sees no signal while it is inside libpq."""
        process, pause = self.connection.info.backend_pid, FIRST_LOOK_SECONDS
        with ThreadPoolExecutor(1) as thread:
            statement = thread.submit(super().execute, query, vars)
            try:
                while wait([statement], pause).not_done:
                    self.look(process)
                    pause = min(2 * pause, LONGEST_PAUSE_SECONDS)
            finally:
                # Again and again, as a request that overtakes the statement is lost.
                while not statement.done():
                    self.connection.cancel()
                    wait([statement], 0.5)
        statement.result()
