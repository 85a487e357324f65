"""The DAG's steps in a row, with no scheduler."""

import importlib
import threading
from datetime import date

from ineq_core.errors import IneqError
from ineq_core.steps.finish import alert_owners, publish_once
from ineq_core.steps.inequality import check_quality, estimate_impacts, sum_powers
from ineq_core.steps.start import start_run
from ineq_core.steps.workspace import Workspace

STEPS = (sum_powers, check_quality, estimate_impacts, publish_once)
FOLLOW_UPS = (alert_owners,)


class FollowUpError(IneqError):
    """The results are published, but a later step failed."""


def run_audit(
    workspace: Workspace, as_of: date, experiment: str | None = None, backfill: bool = False
) -> None:
    complete_run(workspace, start_run(workspace, as_of, experiment, backfill))


def complete_run(workspace: Workspace, run_key: str) -> None:
    # Great Expectations loads while the warehouse works.
    threading.Thread(target=importlib.import_module, args=["ineq_core.quality.checkpoint"]).start()
    for step in STEPS:
        step(workspace, run_key)
    failures = []
    for follow_up in FOLLOW_UPS:
        try:
            follow_up(workspace, run_key)
        except IneqError as error:
            failures.append(f"{follow_up.__name__} failed: {error}")
    if failures:
        raise FollowUpError(f"The results are saved, but {' '.join(failures)}")
