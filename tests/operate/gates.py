"""Holds a real process at a chosen point of its work, by a lock in Postgres."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager

PATIENCE = 300
_LOCK = 42


def wait_for(done, process=None):
    """The first true value of `done`."""
    deadline = time.monotonic() + PATIENCE
    while not (value := done()):
        assert time.monotonic() < deadline, "It did not happen."
        assert process is None or process.poll() is None, process.communicate()
        time.sleep(0.1)
    return value


@contextmanager
def running(company, *arguments, **environment):
    """`ineq` as a process in the background."""
    with subprocess.Popen(
        [sys.executable, "-m", "ineq_core", *map(str, arguments)],
        cwd=company.folder,
        env=os.environ | {"INEQ_WAREHOUSE_URL": company.url} | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def gated_source(company):
    """Reads `activity` through a view, at which `gate` can hold the reader."""
    company.settings["metrics"]["sessions"]["source"] = "select * from activity where pass_gate()"
    company.sql(
        "create function pass_gate() returns boolean stable language sql as"
        f" 'select pg_advisory_xact_lock_shared({_LOCK}, 0) is not null'"
    )


class Gate:
    def __init__(self, company, cursor):
        self.company, self._cursor = company, cursor

    def open(self):
        self._cursor.execute("select pg_advisory_unlock_all()")

    def held(self):
        """The server's processes that wait here."""
        return self.company.sql(
            "select pid from pg_locks where locktype = 'advisory' and classid = %s and not granted"
            " and database = (select oid from pg_database where datname = current_database())",
            _LOCK,
        )["pid"].tolist()

    def wait(self, process=None, count=1):
        wait_for(lambda: len(self.held()) >= count, process)


@contextmanager
def gate(company, writing=None, when="true"):
    """Holds whoever writes such a row of a table of ineq's, or else reads the gated source."""
    if writing:
        company.sql(
            "create or replace function public.hold() returns trigger language plpgsql as"
            f" 'begin perform pg_advisory_xact_lock_shared({_LOCK}, 1); return new; end';"
            f"create or replace trigger gate after insert or update on ineq.{writing}"
            f" for each row when ({when}) execute function public.hold()"
        )
    with company.cursor() as cursor:
        cursor.execute("select pg_advisory_lock(%s, %s)", [_LOCK, int(bool(writing))])
        yield Gate(company, cursor)
