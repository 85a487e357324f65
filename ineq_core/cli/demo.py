"""`ineq demo`."""

import logging
import shlex
from pathlib import Path
from typing import Annotated

import typer

from ineq_core.cli.common import console, showing_progress

commands = typer.Typer()


@commands.command()
def demo(
    folder: Annotated[Path, typer.Option(help="Where the demo keeps its files.")] = Path(
        "ineq-demo"
    ),
) -> None:
    """Simulate a company with planted truths, and audit it through the real DAG."""
    from contextlib import ExitStack

    from ineq_core.cli.tables import print_audit
    from ineq_core.config import FILE_NAME
    from ineq_core.demo.project import demo_workspace
    from ineq_core.deploy.airflow import run_dag_once

    config = folder / FILE_NAME
    with ExitStack() as stack:
        with showing_progress():
            workspace = stack.enter_context(demo_workspace(folder))
            as_of = workspace.project.yesterday()
            logging.getLogger("ineq.progress").info("Running the Airflow DAG inequality_audit")
            run_dag_once(workspace.project.folder / "airflow", config.resolve(), as_of)
        with workspace.database.transaction() as connection:
            print_audit(console(), connection, as_of)
    print(f"\nTry next:\n  export INEQ_CONFIG={shlex.quote(str(config))}\n  ineq review list")
