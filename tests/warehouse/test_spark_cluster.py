"""Spark beyond one process gives Postgres's results."""

import os
import signal
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pandas as pd
import pytest

from tests.company import END, Company, counts, day

pytestmark = pytest.mark.spark


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@contextmanager
def spark_process(folder, ready, program, *arguments):
    import pyspark

    folder.mkdir()
    log = folder / "log"
    with log.open("w") as output:
        process = subprocess.Popen(
            [Path(pyspark.__file__).parent / "bin" / program, *map(str, arguments)],
            cwd=folder,
            env=os.environ
            | {
                "SPARK_LOCAL_IP": "127.0.0.1",
                "SPARK_MASTER_OPTS": "-Dspark.master.rest.enabled=false",
            },
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        deadline = time.monotonic() + 180
        while ready not in log.read_text():
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.5)
        yield
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def fill(company):
    company.experiment("ramp", {"control": 3, "treatment": 1})
    company.weights("ramp", {"treatment": 3}, valid_from=day(8))
    for seed, segment in enumerate(["app", "web"]):
        early = company.arm("ramp", "control", counts(600, seed), segment=segment)
        company.arm("ramp", "treatment", counts(200, seed + 2) ** 1.3, segment=segment)
        company.arm("ramp", "control", counts(300, seed + 4), 9, segment=segment)
        company.arm("ramp", "treatment", counts(300, seed + 6) ** 1.3, 9, segment=segment)
        company.assign("ramp", "treatment", early[:50], 9, segment=segment)
    company.simple("plain", counts(500, 8), counts(500, 9), start_date=day(3))
    company.units(counts(1000, 10))
    company.settings["epsilon"] = [0.2, 0.7]


def assert_same_as_postgres(company, new_database, master):
    folder = company.folder / "on_spark"
    folder.mkdir()
    on_spark = Company(new_database(), folder, "spark")
    fill(company)
    fill(on_spark)
    company.audit()
    on_spark.settings["engine"] = {"name": "spark", "master": master}
    on_spark.save()
    done = on_spark.cli("run", "--as-of", END)
    assert done.returncode == 0, done.stderr

    assert len(company.view("impacts")) == 8
    for view in ("impacts", "checks"):
        ours, theirs = (each.view(view).infer_objects() for each in (company, on_spark))
        pd.testing.assert_frame_equal(theirs, ours, rtol=1e-9, atol=1e-13)


def test_a_standalone_cluster_of_two_workers(company, new_database, tmp_path):
    port = free_port()
    master, loopback = f"spark://127.0.0.1:{port}", ["--host", "127.0.0.1", "--webui-port", 0]
    workers = [tmp_path / f"worker_{number}" for number in (1, 2)]
    with ExitStack() as cluster:
        arguments = ["org.apache.spark.deploy.master.Master", *loopback, "--port", port]
        cluster.enter_context(
            spark_process(tmp_path / "master", "ALIVE", "spark-class", *arguments)
        )
        for folder in workers:
            arguments = [
                "org.apache.spark.deploy.worker.Worker",
                *loopback,
                "-c",
                1,
                "-m",
                "1g",
                "-d",
                folder,
            ]
            cluster.enter_context(
                spark_process(folder, "Successfully registered", "spark-class", *arguments, master)
            )
        assert_same_as_postgres(company, new_database, master)
    for folder in workers:
        assert any("Finished task" in log.read_text() for log in folder.glob("app-*/*/stderr"))


def test_spark_connect(company, new_database, tmp_path):
    port = free_port()
    settings = {
        "spark.connect.grpc.binding.address": "127.0.0.1",
        "spark.connect.grpc.binding.port": port,
        "spark.ui.enabled": "false",
    }
    arguments = [f"--conf={name}={value}" for name, value in settings.items()]
    server = "--class=org.apache.spark.sql.connect.service.SparkConnectServer"
    with spark_process(
        tmp_path / "server",
        "server started",
        "spark-submit",
        "--master=local[2]",
        server,
        *arguments,
    ):
        assert_same_as_postgres(company, new_database, f"sc://127.0.0.1:{port}")
