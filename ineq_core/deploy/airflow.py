"""A private Airflow with ineq's DAGs, untouched by any other on the machine."""

import json
import os
import shlex
import subprocess
import sys
from datetime import date
from pathlib import Path

from ineq_core.deploy import launch
from ineq_core.errors import IneqError
from ineq_core.resources import folder

DAG_ID = "inequality_audit"


class Airflow:
    """Its files are in `home`. `settings` join the environment of its processes."""

    def __init__(self, home: Path, config: Path, **settings: str) -> None:
        self.home = home.resolve()
        # It holds passwords and keys.
        self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(("AIRFLOW", "INEQ_"))}
        self.environment = inherited | {
            "INEQ_CONFIG": str(config.resolve()),
            "AIRFLOW_HOME": str(self.home),
            "AIRFLOW__CORE__DAGS_FOLDER": str(folder("dags")),
            "AIRFLOW__CORE__PLUGINS_FOLDER": str(folder("plugins")),
            "AIRFLOW__CORE__LOAD_EXAMPLES": "false",
            "AIRFLOW__LOGGING__COLORED_CONSOLE_LOG": "false",
            **settings,
        }

    def log(self, name: str) -> Path:
        return self.home / f"{name}.log"

    @property
    def shell_script(self) -> Path:
        """Sourced in a shell, it points the `airflow` command at this Airflow."""
        return self.home / "env.sh"

    def write_shell_script(self) -> None:
        lines = [
            f"export {name}={shlex.quote(value)}\n"
            for name, value in self.environment.items()
            if name.startswith("AIRFLOW") or name == "INEQ_CONFIG"
        ]
        self.shell_script.touch(mode=0o600)
        self.shell_script.write_text("".join(lines))

    def start(
        self, *arguments: str, module: str = "airflow", **settings: str
    ) -> subprocess.Popen[bytes]:
        """Starts `airflow` in a session of its own. Its log is named after the command."""
        with self.log(arguments[0]).open("w") as output:
            return subprocess.Popen(
                [sys.executable, "-m", module, *arguments],
                env=self.environment | settings,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )

    def run(self, *arguments: str) -> Path:
        """Runs `airflow` to its end, and returns its log."""
        log, process = self.log(arguments[0]), self.start(*arguments, module=launch.__name__)
        try:
            failed = process.wait()
        finally:
            process.kill()
        if failed:
            raise IneqError(f"`airflow {' '.join(arguments[:2])}` failed. Its log is {log}.")
        return log


def run_dag_once(home: Path, config: Path, as_of: date, **settings: str) -> Path:
    """Runs `inequality_audit` with no scheduler, and returns the log of its tasks."""
    airflow = Airflow(home, config, **settings)
    conf = json.dumps({"as_of": as_of.isoformat()})
    return airflow.run("dags", "test", DAG_ID, "--conf", conf, launch.MIGRATE_FIRST)
