"""Judges a run, and makes its results and review rows visible at one stroke."""

import logging

from ineq_core.steps.failures import with_crashes
from ineq_core.steps.looks import take_look
from ineq_core.steps.workspace import Workspace
from ineq_core.store.database import lock
from ineq_core.store.headlines import refresh_headlines
from ineq_core.store.looks import record_looks
from ineq_core.store.results import replace_results
from ineq_core.store.reviews import record_findings

progress = logging.getLogger("ineq.progress")


def publish(workspace: Workspace, run_key: str) -> None:
    progress.info("Writing the results")
    run, project = workspace.run(run_key), workspace.project
    results = with_crashes(take_look(workspace, run), run.get("fairness"))
    with workspace.database.transaction() as connection:
        lock(connection, "publish")
        replace_results(connection, run, results, project)
        record_looks(connection, results, project)
        names = (design.experiment.name for design in results.designs)
        refresh_headlines(connection, names, run.whole_day)
        record_findings(connection, run, results, project)
        run.end(connection)
