"""A workload's project on an embedded Postgres, and stopwatches."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing, contextmanager
from multiprocessing import get_context
from pathlib import Path

import psycopg2
import pyarrow.parquet as pq
import yaml

from ineq_core.config import load_project
from ineq_core.steps.workspace import open_workspace
from ineq_core.store.embedded import EmbeddedPostgres
from ineq_core.warehouse.postgres import create_table


def _load(workload, folder, url):
    workload.write(folder)
    with closing(psycopg2.connect(url)) as connection:
        connection.autocommit = True
        cursor = connection.cursor()
        for path in folder.glob("*.parquet"):
            create_table(cursor, path.stem, pq.read_table(path), "unlogged")
        cursor.execute("vacuum freeze")
        cursor.execute("checkpoint")
    os.sync()


@contextmanager
def project_folder(workload):
    """Holds the sources twice, as Parquet and in Postgres, and a project file for each engine."""
    with tempfile.TemporaryDirectory(prefix="ineq-bench-") as name:
        folder = Path(name)
        for engine in ("postgres", "duckdb", "spark"):
            settings = {
                "embedded": True,
                "metrics": {m: {"source": "activity", "value": m} for m in workload.metric_names},
                "attributes": ["country"],
                "engine": {"name": engine, "master": "local[2]"},
            }
            (folder / f"{engine}.yaml").write_text(yaml.safe_dump(settings))
        try:
            with EmbeddedPostgres(folder / ".ineq").running() as url:
                # In a process of its own, so that its memory counts in no measurement.
                with ProcessPoolExecutor(1, get_context("spawn")) as loader:
                    loader.submit(_load, workload, folder, url).result()
                yield folder
        finally:
            shutil.rmtree((folder / ".ineq" / "postgres").resolve())


def workspace(folder, engine="postgres"):
    return open_workspace(load_project(folder / f"{engine}.yaml"))


def timed(work, runs=1):
    """The median of the runs' seconds, and the last result."""
    seconds = []
    for _ in range(runs):
        start = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - start)
    return sorted(seconds)[runs // 2], result


def command(folder, *arguments):
    """Runs `ineq`. Returns the peak memory of its process in MB."""
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(
            [sys.executable, "-m", "ineq_core", *map(str, arguments)],
            cwd=folder,
            env=os.environ | {"INEQ_CONFIG": str(folder / "postgres.yaml")},
            stdout=output,
            stderr=output,
        )
        _, status, usage = os.wait4(process.pid, 0)
        output.seek(0)
        assert status == 0, output.read().decode()
    return usage.ru_maxrss / 1024


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)
