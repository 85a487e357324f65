"""Airflow's long-running processes, on loopback. `airflow standalone` would open other ports."""

import json
import logging
import os
import secrets
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import httpx
import psutil

from ineq_core.deploy.airflow import DAG_ID, Airflow
from ineq_core.errors import IneqError, InputError

progress = logging.getLogger("ineq.progress")

LOOPBACK = "127.0.0.1"
ADMIN = {"admin": "admin"}
_START_SECONDS, _STOP_SECONDS = 600, 15
# For the processes that would log every request and every parse, for months.
_QUIET = {"AIRFLOW__LOGGING__LOGGING_LEVEL": "WARNING"}


@dataclass
class Servers:
    airflow: Airflow
    url: str
    passwords: dict[str, str] = field(repr=False)
    processes: dict[str, subprocess.Popen[bytes]] = field(default_factory=dict)

    def start(self, *arguments: str, **settings: str) -> None:
        self.processes[arguments[0]] = self.airflow.start(*arguments, **settings)

    def start_scheduling(self) -> None:
        """Returns when the scheduler is at work and knows the audit."""
        self.start("dag-processor", **_QUIET)
        self.start("scheduler", "--skip-serve-logs")
        login = {"Authorization": f"Bearer {self.token()}"}
        self.wait_until(
            lambda: (
                self.health().get("scheduler") == "healthy"
                and self.request("GET", f"/api/v2/dags/{DAG_ID}", headers=login).is_success
            )
        )

    def token(self, user: str = "admin") -> str:
        """For the header `Authorization: Bearer`, or the cookie `_token`."""
        login = {"username": user, "password": self.passwords[user]}
        return self.request("POST", "/auth/token", json=login).json()["access_token"]

    def request(self, method: str, path: str, **options: Any) -> httpx.Response:
        # A proxy named in the environment must not get the password.
        return httpx.request(method, self.url + path, timeout=120, trust_env=False, **options)

    def health(self) -> dict[str, str]:
        """The status of each of Airflow's parts. Empty until the API server answers."""
        with suppress(httpx.TransportError):
            parts = self.request("GET", "/api/v2/monitor/health").json()
            return {name: part["status"] for name, part in parts.items() if part}
        return {}

    def wait_until(self, done: Callable[[], object], seconds: float = _START_SECONDS) -> None:
        """Fails as soon as one of the processes ends."""
        deadline = time.monotonic() + seconds
        while not done():
            for name, process in self.processes.items():
                if process.poll() is not None:
                    log = self.airflow.log(name)
                    raise IneqError(f"Airflow's {name} has stopped. Its log is {log}.")
            if time.monotonic() > deadline:
                raise IneqError(
                    f"Airflow was not ready in {seconds} s. Its logs are in {self.airflow.home}."
                )
            time.sleep(0.5)

    def stop(self) -> None:
        """The API server goes last, so that running tasks can still report to it."""
        for process in reversed(self.processes.values()):
            # A task leaves its parent's process group, but not its session.
            for ending, patience in ((signal.SIGTERM, _STOP_SECONDS), (signal.SIGKILL, None)):
                _signal_session(process.pid, ending)
                # A second Ctrl-C hurries the end, and must not leave the others running.
                with suppress(subprocess.TimeoutExpired, KeyboardInterrupt):
                    process.wait(patience)


def _signal_session(leader: int, ending: signal.Signals) -> None:
    for pid in psutil.pids():
        with suppress(ProcessLookupError, PermissionError):
            if os.getsid(pid) == leader:
                os.kill(pid, ending)


@contextmanager
def api_server(
    airflow: Airflow,
    users: Mapping[str, str] = ADMIN,
    port: int = 0,
    host: str = LOOPBACK,
    prefix: str = "",
) -> Iterator[Servers]:
    """`users` maps names to roles: viewer, user, op or admin. Port 0 takes a free one."""
    port = free_port(port)
    url, passwords = f"http://{LOOPBACK}:{port}{prefix}", airflow.home / "passwords.json"
    airflow.environment |= {
        "AIRFLOW__API__BASE_URL": url,
        "AIRFLOW__API_AUTH__JWT_SECRET": secrets.token_urlsafe(64),
        "AIRFLOW__CORE__EXECUTION_API_SERVER_URL": f"{url}/execution/",
        "AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_USERS": ",".join(map(":".join, users.items())),
        "AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE": str(passwords),
        "no_proxy": f"{LOOPBACK},{airflow.environment.get('no_proxy', '')}".rstrip(","),
    }
    servers = Servers(airflow, url, _passwords(passwords, users))
    progress.info("Preparing Airflow's database")
    airflow.run("db", "migrate")
    try:
        progress.info("Starting Airflow")
        servers.start("api-server", "--host", host, "--port", str(port), **_QUIET)
        servers.wait_until(servers.health)
        yield servers
    finally:
        servers.stop()


def free_port(wanted: int = 0) -> int:
    try:
        with socket.create_server((LOOPBACK, wanted)) as probe:
            return probe.getsockname()[1]
    except OSError as error:
        raise InputError(
            f"Cannot listen on port {wanted}: {os.strerror(error.errno or 0)}. "
            "Choose another with --port."
        ) from None


def _passwords(file: Path, users: Mapping[str, str]) -> dict[str, str]:
    """Made once, and here, since Airflow would write its own into the log."""
    known = json.loads(file.read_text()) if file.exists() else {}
    passwords = {user: known.get(user) or secrets.token_urlsafe(12) for user in users}
    file.touch(mode=0o600)
    file.write_text(json.dumps(passwords))
    return passwords
