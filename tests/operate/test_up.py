"""`ineq up`, as a person and as the compose file start it."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import httpx
import psutil
import yaml

from ineq_core.deploy.servers import free_port
from ineq_core.store.embedded import EmbeddedPostgres
from tests.alerts.servers import MailServer
from tests.company import Company
from tests.operate.gates import gate, gated_source, running, wait_for
from tests.stories import story

ROOT = Path(__file__).parents[2]
SERVICES = yaml.safe_load((ROOT / "docker-compose.yaml").read_text())["services"]


@contextmanager
def up(company, *arguments, **environment):
    """Yields the process and what it printed. Ends it as a service manager would."""
    with running(company, *arguments, **environment) as process:
        try:
            lines = []
            while "Ctrl-C" not in (line := process.stdout.readline()):
                assert line, process.stderr.read()
                lines.append(line.split(":", 1))
            yield process, {name: value.strip() for name, value in lines}
        finally:
            family = psutil.Process(process.pid).children(recursive=True) if line else []
            process.send_signal(signal.SIGTERM)
            status = process.wait(300)
    assert status == 0
    wait_for(lambda: not [each for each in family if alive(each)])


def alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def listening(process):
    found = set()
    for each in psutil.Process(process.pid).children(recursive=True):
        if alive(each):
            found |= {tuple(c.laddr) for c in each.net_connections() if c.status == "LISTEN"}
    return found


def test_the_demo_is_audited_on_loopback_and_everything_stops(company):
    with up(company, "up", "--port", 0) as (process, shown):
        url, home = shown["Airflow"], company.folder / "ineq-demo" / ".ineq"
        assert listening(process) == {("127.0.0.1", httpx.URL(url).port)}
        file = Path(shown["Password"].removeprefix("in "))
        assert file.stat().st_mode & 0o077 == 0
        password = json.loads(file.read_text())["admin"]
        with httpx.Client(base_url=url, trust_env=False, timeout=120) as web:
            runs = "/api/v2/dags/inequality_audit/dagRuns"
            assert web.get(runs).status_code == 401
            login = web.post("/auth/token", json={"username": "admin", "password": password})
            web.headers["Authorization"] = f"Bearer {login.json()['access_token']}"
            [run] = wait_for(lambda: [r for r in web.get(runs).json()["dag_runs"] if r["end_date"]])
            assert (run["run_type"], run["state"]) == ("scheduled", "success")
            assert "ranked_feed" in web.get("/ineq/").text
            assert web.get("/api/v2/importErrors").json()["total_entries"] == 0

        queue = company.cli("review", "list", "--json", "--config", "ineq-demo/ineq.yaml")
        assert "ranked_feed" in {row["experiment"] for row in json.loads(queue.stdout)}
        second = company.cli("up", "--port", 0)
        assert second.returncode == 2 and "is running for" in second.stderr
        script = shown["For the `airflow` command"]
        command = f"{script} && {sys.executable} -m airflow dags list-runs inequality_audit -o json"
        listed = subprocess.run(["sh", "-c", command], capture_output=True, text=True, check=True)
        assert run["dag_run_id"] in listed.stdout
    assert not (home / "postgres/data/postmaster.pid").exists()
    assert not [log for log in home.glob("airflow/**/*.log") if password in log.read_text()]
    assert company.sql("select 1 from pg_tables where tablename = 'experiments'").empty
    shutil.rmtree((home / "postgres").resolve())


def test_the_compose_files_commands_work_outside_a_container(tmp_path):
    """Its script for the secret, `ineq up` and the health check, with local addresses."""
    script = SERVICES["secrets"]["command"][-1].replace("$$", "$")
    script = script.replace("chown 1000", f"chown {os.geteuid()}")
    made = []
    for _ in range(2):
        subprocess.run(["sh", "-ec", script], cwd=tmp_path, check=True)
        made.append((tmp_path / "password").read_text())
    assert made[0] == made[1] and len(made[0]) == 48

    server, port = EmbeddedPostgres(tmp_path / "server"), free_port()
    with server.running() as url, MailServer() as smtp:
        company = Company(url, tmp_path)
        company.sql("alter role postgres password %s", made[0])
        (server.home / "postgres/data/pg_hba.conf").write_text("local all all scram-sha-256\n")
        company.sql("select pg_reload_conf()")
        local = {"--port": port, "--postgres": url, "--smtp": smtp.url}
        given = dict(each.partition("=")[::2] for each in SERVICES["airflow"]["command"][2:])
        assert given.keys() == {*local, "--all-interfaces"}
        options = [f"{name}={value}" for name, value in local.items()]
        with up(company, "up", *options, PGPASSFILE=str(tmp_path / "pgpass")):
            check = SERVICES["airflow"]["healthcheck"]["test"][-1].replace("8080", str(port))
            wait_for(lambda: subprocess.call([sys.executable, "-c", check]) == 0)
            wait_for(lambda: [m for m in smtp.mails if f":{port}/ineq/experiment?" in m.text])
        assert subprocess.call([sys.executable, "-c", check], stderr=subprocess.DEVNULL) != 0
    shutil.rmtree((server.home / "postgres").resolve())


def test_the_compose_file_publishes_ports_on_loopback_only():
    serving = [service for service in SERVICES.values() if "ports" in service]
    assert len(serving) == 3 and all("healthcheck" in service for service in serving)
    assert all(port.startswith("127.0.0.1:") for each in serving for port in each["ports"])


def test_a_taken_port_is_named(company):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = company.cli("up", "--port", taken.getsockname()[1])
    assert done.returncode == 2 and "Choose another with --port" in done.stderr


def test_a_wrong_project_stops_the_start(company):
    company.save()
    done = company.cli("up", "--port", 0, "--config", company.config)
    assert done.returncode == 2 and "`experiments` cannot be read" in done.stderr


def test_it_runs_a_users_project_and_ends_when_the_scheduler_dies(company):
    story(company, "wider", end_date=None)
    gated_source(company)
    company.save()
    with (
        gate(company) as held,
        running(company, "up", "--port", 0, "--config", company.config) as process,
    ):
        try:
            held.wait(process)  # A task is at work in the user's warehouse.
            family = psutil.Process(process.pid).children(recursive=True)
            next(each for each in family if alive(each) and "scheduler" in each.cmdline()).kill()
            _, errors = process.communicate(timeout=300)
        finally:
            process.terminate()
            process.wait(300)
        assert process.returncode == 1 and "Airflow's scheduler has stopped" in errors
        wait_for(lambda: not [each for each in family if alive(each)])
    shutil.rmtree((company.folder / ".ineq/postgres").resolve())
