"""All of Airflow on one machine, for one project."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from ineq_core.config import load_project
from ineq_core.deploy.airflow import Airflow
from ineq_core.deploy.servers import LOOPBACK, Servers, api_server
from ineq_core.errors import InputError
from ineq_core.resources import private_home
from ineq_core.store.database import Database
from ineq_core.store.embedded import EmbeddedPostgres


def ineq_environment() -> dict[str, str]:
    """Where the user's warehouse and channels are."""
    return {k: v for k, v in os.environ.items() if k.startswith("INEQ_") and k != "INEQ_CONFIG"}


def own_database(server_url: str, name: str) -> str:
    with closing(Database(server_url, "public")) as server:
        return server.sibling(name).render_as_string(hide_password=False)


@contextmanager
def only_deployment(folder: Path) -> Iterator[None]:
    with (private_home(folder) / "up.lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"`ineq up` is running for {folder} already. Stop it first.") from None
        yield


@contextmanager
def deployment(
    config: Path, port: int, host: str = LOOPBACK, server_url: str | None = None, **settings: str
) -> Iterator[Servers]:
    """Airflow keeps its state on `server_url`, else on the project's embedded Postgres."""
    project = load_project(config)
    with ExitStack() as stack:
        if not (server_url and settings.get("INEQ_WAREHOUSE_URL")):
            embedded = stack.enter_context(EmbeddedPostgres.of(project).running())
            settings["INEQ_WAREHOUSE_URL"] = settings.get("INEQ_WAREHOUSE_URL") or embedded
        state = own_database(server_url or embedded, "ineq_airflow")
        airflow = Airflow(
            private_home(project.folder) / "airflow",
            config,
            AIRFLOW__DATABASE__SQL_ALCHEMY_CONN=state,
            AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION="false",
            # A backfill's dates are read in this zone.
            AIRFLOW__CORE__DEFAULT_TIMEZONE=project.timezone.key,
            AIRFLOW__CORE__PARALLELISM="6",
            **settings,
        )
        servers = stack.enter_context(api_server(airflow, port=port, host=host))
        airflow.write_shell_script()
        servers.start_scheduling()
        yield servers
