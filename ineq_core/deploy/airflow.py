"""A private Airflow with ineq's DAGs, untouched by any other on the machine."""

import json
import os
import subprocess
import sys
from datetime import date
from pathlib import Path

from ineq_core.errors import IneqError
from ineq_core.resources import folder


def environment(home: Path, config: Path) -> dict[str, str]:
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(("AIRFLOW", "INEQ_"))}
    return inherited | {
        "INEQ_CONFIG": str(config),
        "AIRFLOW_HOME": str(home),
        "AIRFLOW__CORE__DAGS_FOLDER": str(folder("dags")),
        "AIRFLOW__CORE__PLUGINS_FOLDER": str(folder("plugins")),
        "AIRFLOW__CORE__LOAD_EXAMPLES": "false",
    }


def run_dag_once(home: Path, config: Path, as_of: date, **settings: str) -> Path:
    """Runs `inequality_audit` with no scheduler. `settings` join the environment."""
    home.mkdir(parents=True, exist_ok=True)
    log = home / "dag.log"
    conf = json.dumps({"as_of": as_of.isoformat()})
    commands = [["db", "migrate"], ["dags", "test", "inequality_audit", "--conf", conf]]
    with log.open("w") as output:
        for command in commands:
            done = subprocess.run(
                [sys.executable, "-m", "airflow", *command],
                env=environment(home, config) | settings,
                stdout=output,
                stderr=subprocess.STDOUT,
                check=False,
            )
            if done.returncode:
                raise IneqError(f"`airflow {' '.join(command[:2])}` failed. Its log is {log}.")
    return log
