"""`ineq demo`."""

import logging
import os
import shlex
import shutil
import sys
import sysconfig
from datetime import date, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ineq_core.cli.common import console, showing_progress

if TYPE_CHECKING:
    from ineq_core.steps.workspace import Workspace

commands = typer.Typer()
progress = logging.getLogger("ineq.progress")

# The second is a weekly look, which a later run would have to make up.
_EARLIER_DAYS = (9, 7, 3)


@commands.command()
def demo(
    folder: Annotated[Path, typer.Option(help="Where the demo keeps its files.")] = Path(
        "ineq-demo"
    ),
) -> None:
    """Simulate a company with planted truths, and audit it through the real DAG."""
    from contextlib import ExitStack

    from ineq_core.config import FILE_NAME
    from ineq_core.demo.project import demo_workspace
    from ineq_core.deploy.airflow import run_dag_once
    from ineq_core.report.terminal.day import print_audits
    from ineq_core.stories import shown_audits, write_up

    config, report = folder / FILE_NAME, folder / "report.html"
    with ExitStack() as stack:
        with showing_progress():
            workspace = stack.enter_context(demo_workspace(folder))
            as_of = workspace.project.yesterday()
            _audit_earlier_days(workspace, as_of)
            progress.info("Running the Airflow DAG inequality_audit")
            run_dag_once(workspace.project.folder / "airflow", config.resolve(), as_of)
            report.write_text(write_up(workspace, as_of), encoding="utf-8")
        with workspace.database.transaction() as connection:
            print_audits(console(), shown_audits(connection, workspace.project, as_of), as_of)
    print(f"\nThe report: {report.resolve().as_uri()}\n\nTry next:")
    for purpose, *arguments in (
        ("See who gained and who lost, in your browser", "serve"),
        ("Read one flag in the terminal", "review", "show", "ranked_feed"),
        ("Rank the month", "digest"),
    ):
        print(f"  # {purpose}\n  {shlex.join([*_program(), *arguments, '--config', str(config)])}")


def _audit_earlier_days(workspace: "Workspace", as_of: date) -> None:
    """For the trend by day. As a backfill with no follow-ups, it neither alerts nor dives."""
    from ineq_core.steps.pipeline import run_steps
    from ineq_core.steps.start import start_run

    progress.info("Auditing %d earlier days", len(_EARLIER_DAYS))
    level = progress.level
    progress.setLevel(logging.WARNING)
    for days in _EARLIER_DAYS:
        with workspace.sharing_warehouse() as sharing:
            run_key = start_run(sharing, as_of - timedelta(days), backfill=True)
            run_steps(sharing, run_key)
    progress.setLevel(level)


def _program() -> list[str]:
    """How to start this ineq from the user's shell. `uv run` extends PATH only for its child."""
    script = Path(sysconfig.get_path("scripts"), "ineq")
    if not script.exists():
        return [sys.executable, "-m", "ineq_core"]
    on_path = shutil.which("ineq")
    if on_path and script.samefile(on_path) and "UV" not in os.environ:
        return ["ineq"]
    inside = Path.cwd() in script.parent.parents
    return [str(script.relative_to(Path.cwd()) if inside else script)]
