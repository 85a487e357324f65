"""A source that a reload has locked."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

from tests.company import END, counts


@contextmanager
def locked_run(company):
    """Yields the run once it has said what it waits for, and the cursor that holds the lock."""
    company.simple("feed", counts(200, 1), counts(200, 2))
    company.save()
    command = [sys.executable, "-m", "ineq_core", "run", "--as-of", str(END)]
    environment = os.environ | {"INEQ_WAREHOUSE_URL": company.url}
    with company.cursor() as reload:
        reload.execute("begin; lock table activity")
        with subprocess.Popen(
            command,
            cwd=company.folder,
            env=environment,
            stderr=subprocess.PIPE,
            text=True,
            # A shell's background job inherits an ignored SIGINT.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as run:
            try:
                said = next(line for line in run.stderr if line.startswith("Waiting"))
                holder = reload.connection.info.backend_pid
                assert f"minutes for activity, which Postgres process {holder} has" in said
                yield run, reload
            finally:
                run.kill()


def test_the_run_goes_on_once_the_lock_is_gone(company):
    with locked_run(company) as (run, reload):
        reload.execute("commit")
        assert run.wait(120) == 0
    assert company.impact("feed").n_control == 200


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_the_wait(company, sent):
    with locked_run(company) as (run, _):
        run.send_signal(sent)
        assert run.wait(60) == 130
        assert company.sql("select pid from pg_locks where not granted").empty


def test_it_gives_up_after_the_stated_time(company):
    company.settings["engine"] = {"lock_wait_minutes": 0.1}
    with locked_run(company) as (run, _):
        assert "Gave up after 0.1 minutes of waiting for activity" in run.stderr.read()
        assert run.wait(60) == 1
