"""The DAG's steps in a row, with no scheduler."""

import importlib
import threading
from datetime import date

from ineq_core.errors import IneqError
from ineq_core.steps.failures import reporting_failure, require_checks_ran
from ineq_core.steps.finish import alert_owners, dive_deeper, publish_once
from ineq_core.steps.looks import MEASURES
from ineq_core.steps.start import start_run
from ineq_core.steps.workspace import Workspace

STEPS = (*MEASURES, publish_once)
FOLLOW_UPS = {
    "sending alerts": alert_owners,
    "the deep dive": dive_deeper,
    "checking": require_checks_ran,
}


class FollowUpError(IneqError):
    """The results are published, but a later step failed."""


def run_audit(
    workspace: Workspace, as_of: date, experiment: str | None = None, backfill: bool = False
) -> None:
    failures = []
    with workspace.sharing_warehouse() as sharing:
        run_key = start_run(sharing, as_of, experiment, backfill)
        run_steps(sharing, run_key)
        for title, follow_up in FOLLOW_UPS.items():
            try:
                follow_up(sharing, run_key)
            except IneqError as error:
                failures.append(f"{title} failed. {error}")
    if failures:
        raise FollowUpError(f"The results are saved, but {' Also, '.join(failures)}")


def run_steps(workspace: Workspace, run_key: str) -> None:
    """Takes a run that has begun as far as its published results."""
    # Great Expectations loads while the warehouse works.
    threading.Thread(target=importlib.import_module, args=["ineq_core.quality.checkpoint"]).start()
    for step in STEPS:
        with reporting_failure(workspace, run_key, step.__name__):
            step(workspace, run_key)
