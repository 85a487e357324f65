"""The end of a run. Each step here can be repeated, and none can undo the results."""

import logging

from ineq_core.alerts.delivery import Outcome
from ineq_core.errors import IneqError, listing
from ineq_core.steps.alerts import send_alerts
from ineq_core.steps.deep_dive import dive_flagged
from ineq_core.steps.failures import require_checks_ran
from ineq_core.steps.publish import publish
from ineq_core.steps.workspace import Workspace
from ineq_core.store.runs import AlreadyPublished, Run

progress = logging.getLogger("ineq.progress")


def publish_once(workspace: Workspace, run_key: str) -> None:
    try:
        publish(workspace, run_key)
    except AlreadyPublished:
        progress.info("An earlier attempt has published these results")


def alert_owners(workspace: Workspace, run_key: str) -> Outcome | None:
    """A backfill sends nothing, not even what other runs have left in the outbox."""
    return None if Run.find(workspace.database, run_key).backfill else send_alerts(workspace)


def deliver_alerts(workspace: Workspace, run_key: str) -> None:
    """For the DAG, where nobody reads a warning: a channel's or a check's failure fails it."""
    outcome = alert_owners(workspace, run_key)
    if outcome and outcome.states["pending"]:
        raise IneqError(f"Some alerts were not delivered. {listing(outcome.problems, 3, ' ')}")
    require_checks_ran(workspace, run_key)


def dive_deeper(workspace: Workspace, run_key: str) -> None:
    """The last to need the run's entries, so it drops them."""
    run = Run.find(workspace.database, run_key)
    dive_flagged(workspace, *run.published_days(), run=run)
    with workspace.engine() as engine:
        engine.clear_shelf(but=run.recent_others())
