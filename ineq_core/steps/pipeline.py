"""The DAG's steps in a row, with no scheduler."""

import importlib
import threading
from datetime import date

from ineq_core.steps.inequality import check_quality, estimate_impacts, sum_powers
from ineq_core.steps.publish import publish
from ineq_core.steps.start import start_run
from ineq_core.steps.workspace import Workspace


def run_audit(workspace: Workspace, as_of: date, experiment: str | None = None) -> None:
    run_key = start_run(workspace, as_of, experiment)
    # Great Expectations loads while the warehouse works.
    threading.Thread(target=importlib.import_module, args=["ineq_core.quality.checkpoint"]).start()
    for step in (sum_powers, check_quality, estimate_impacts, publish):
        step(workspace, run_key)
