"""A workload's project on Postgres, and stopwatches.

The server is an embedded one, or that of INEQ_BENCH_URL, on which a database is made and dropped.
"""

import os
import secrets
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing, contextmanager, suppress
from multiprocessing import get_context
from pathlib import Path

import psutil
import psycopg2
import pyarrow.parquet as pq
import yaml
from sqlalchemy import make_url

from ineq_core.config import load_project
from ineq_core.steps.workspace import open_workspace
from ineq_core.store.embedded import EmbeddedPostgres
from ineq_core.warehouse.postgres import create_table


@contextmanager
def cursor_on(url):
    with closing(psycopg2.connect(url)) as connection:
        connection.autocommit = True
        yield connection.cursor()


def url_of(folder):
    return (folder / "url").read_text()


def _load(workload, folder, url):
    workload.write(folder)
    with cursor_on(url) as cursor:
        for path in folder.glob("*.parquet"):
            create_table(cursor, path.stem, pq.read_table(path), "unlogged")
        cursor.execute("vacuum freeze")
        cursor.execute("checkpoint")
    os.sync()


@contextmanager
def _database(folder):
    if server := os.environ.get("INEQ_BENCH_URL"):
        name = f"ineq_bench_{secrets.token_hex(4)}"
        with cursor_on(server) as cursor:
            cursor.execute(f"create database {name}")
            try:
                yield make_url(server).set(database=name).render_as_string(hide_password=False)
            finally:
                cursor.execute(f"drop database {name} with (force)")
        return
    try:
        with EmbeddedPostgres(folder / ".ineq").running() as url:
            yield url
    finally:
        shutil.rmtree((folder / ".ineq" / "postgres").resolve())


@contextmanager
def project_folder(workload):
    """Holds the sources twice, as Parquet and in Postgres, and a project file for each engine."""
    with tempfile.TemporaryDirectory(prefix="ineq-bench-") as name:
        folder = Path(name)
        for engine in ("postgres", "duckdb", "spark"):
            settings = workload.settings | {"engine": {"name": engine, "master": "local[2]"}}
            (folder / f"{engine}.yaml").write_text(yaml.safe_dump(settings))
        with _database(folder) as url:
            (folder / "url").write_text(url)
            # In a process of its own, so that its memory counts in no measurement.
            with ProcessPoolExecutor(1, get_context("spawn")) as loader:
                loader.submit(_load, workload, folder, url).result()
            yield folder


def workspace(folder, engine="postgres"):
    return open_workspace(load_project(folder / f"{engine}.yaml"), url_of(folder))


def forget(folder):
    """All that ineq has stored and kept, so that the next run is a first night."""
    with cursor_on(url_of(folder)) as cursor:
        cursor.execute("drop schema if exists ineq cascade")
    shutil.rmtree(folder / ".ineq" / "kept", ignore_errors=True)


def timed(work):
    """The seconds, and the result."""
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def command(folder, *arguments, exits=(0,)):
    """Runs `ineq`. Returns the peak memory of its process in MB."""
    settings = {"INEQ_CONFIG": str(folder / "postgres.yaml"), "INEQ_WAREHOUSE_URL": url_of(folder)}
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(
            [sys.executable, "-m", "ineq_core", *map(str, arguments)],
            cwd=folder,
            env={k: v for k, v in os.environ.items() if not k.startswith("INEQ_")} | settings,
            stdout=output,
            stderr=output,
        )
        _, status, usage = os.wait4(process.pid, 0)
        output.seek(0)
        assert os.waitstatus_to_exitcode(status) in exits, output.read().decode()
    return usage.ru_maxrss / 1024


@contextmanager
def server_memory(folder):
    """Yields a list that fills with the private MB of ineq's sessions, if the server is local."""
    samples, done = [0.0], threading.Event()

    def private(process_id):
        with suppress(psutil.Error):
            memory = psutil.Process(process_id).memory_info()
            return memory.rss - memory.shared
        return 0

    def watch():
        with cursor_on(url_of(folder)) as cursor:
            while not done.wait(0.2):
                cursor.execute("select pid from pg_stat_activity where application_name = 'ineq'")
                samples.append(sum(private(process_id) for [process_id] in cursor) / 2**20)

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield samples
    finally:
        done.set()
        watcher.join()


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def report(what, seconds, baseline, target):
    ratio = baseline / seconds
    verdict = "met" if ratio >= target else "MISSED"
    row(what, f"{seconds:.3g} s", f"{baseline:.3g} s", f"{ratio:.2f}×", f"{target}×", verdict)


def report_limit(what, value, limit, unit):
    verdict = "met" if value <= limit else "MISSED"
    row(what, f"{value:.4g}{unit}", "", "", f"at most {limit}{unit}", verdict)
