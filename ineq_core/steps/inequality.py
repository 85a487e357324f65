"""From the sources to power sums, checks and impacts."""

import logging

from ineq_core.audit.checks import compare_to_rules, run_checks
from ineq_core.audit.impacts import estimate
from ineq_core.audit.losses import estimate_losses
from ineq_core.steps.workspace import Workspace
from ineq_core.warehouse.aggregate import aggregate
from ineq_core.warehouse.entries import entries_of

progress = logging.getLogger("ineq.progress")


def sum_powers(workspace: Workspace, run_key: str) -> None:
    run = workspace.run(run_key)
    designs = run.get("designs")
    with workspace.warehouse() as (engine, sources):
        entries = entries_of(engine, sources, dict(enumerate(designs)), run_key)
        run.put_totals(aggregate(entries, designs))


def check_quality(workspace: Workspace, run_key: str) -> None:
    from ineq_core.quality.checkpoint import validate  # takes seconds, and only this step needs it

    progress.info("Checking data quality")
    run = workspace.run(run_key)
    run.put(checks=run_checks(run.totals(), workspace.project, validate))


def compare_quality(workspace: Workspace, run_key: str) -> None:
    """The same checks without Great Expectations."""
    run = workspace.run(run_key)
    run.put(checks=run_checks(run.totals(), workspace.project, compare_to_rules))


def estimate_impacts(workspace: Workspace, run_key: str) -> None:
    progress.info("Computing the indices")
    run = workspace.run(run_key)
    totals, project = run.totals(), workspace.project
    run.put(impacts=estimate(totals, project), lifts=estimate_losses(totals, project))
