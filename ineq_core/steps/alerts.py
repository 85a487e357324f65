"""Delivers what the outbox holds."""

import logging

from ineq_core.alerts.delivery import Courier, Outcome
from ineq_core.errors import listing
from ineq_core.steps.workspace import Workspace

progress = logging.getLogger("ineq.progress")


def send_alerts(workspace: Workspace) -> Outcome:
    """A channel's failure is a warning, not an error: the audit stands and the next run retries."""
    progress.info("Sending alerts")
    outcome = Courier(workspace.database, workspace.project).deliver_pending()
    if sent := outcome.states["sent"]:
        progress.info("Alerts sent: %d", sent)
    if outcome.problems:
        held = outcome.states["pending"] + outcome.states["unsent"]
        progress.log(
            logging.INFO if workspace.project.embedded else logging.WARNING,
            "%s%s See `ineq alerts list`.",
            f"Alerts not sent: {held:,}. " if held else "",
            listing(outcome.problems, 3, " "),
        )
    return outcome
