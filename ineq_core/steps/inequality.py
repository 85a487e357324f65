"""From the sources to power sums, checks and impacts."""

import logging

import pandas as pd

from ineq_core.audit import sample_ratio
from ineq_core.audit.checks import run_checks
from ineq_core.audit.experiment import ALL
from ineq_core.audit.impacts import estimate
from ineq_core.audit.strata import Design
from ineq_core.steps.workspace import Workspace
from ineq_core.warehouse.aggregate import aggregate
from ineq_core.warehouse.first_assignments import daily_enrolment

progress = logging.getLogger("ineq.progress")


def sum_powers(workspace: Workspace, run_key: str) -> None:
    run = workspace.run(run_key)
    with workspace.warehouse() as (engine, sources):
        run.put_totals(aggregate(engine, sources, run.get("experiments")))


def check_quality(workspace: Workspace, run_key: str) -> None:
    from ineq_core.quality.checkpoint import validate  # takes seconds, and only this step needs it

    progress.info("Checking data quality")
    run = workspace.run(run_key)
    totals = run.totals()
    checks = run_checks(totals, workspace.project, validate)
    run.put(checks=_with_daily_splits(workspace, totals.designs, checks))


def estimate_impacts(workspace: Workspace, run_key: str) -> None:
    progress.info("Computing the indices")
    run = workspace.run(run_key)
    run.put(impacts=estimate(run.totals(), workspace.project))


def _with_daily_splits(
    workspace: Workspace, designs: list[Design], checks: pd.DataFrame
) -> pd.DataFrame:
    mismatched = checks.query(
        f"check_name == 'sample_ratio' and severity == 'blocking' and segment == '{ALL}'"
    )
    if mismatched.empty:
        return checks
    with workspace.warehouse() as (engine, sources):
        wanted = {
            experiment_no: designs[experiment_no]
            for experiment_no in mismatched["experiment_no"].tolist()
        }
        daily = dict(list(daily_enrolment(engine, sources, wanted).groupby("experiment_no")))
    for row, experiment_no in mismatched["experiment_no"].to_dict().items():
        if experiment_no in daily:
            days = sample_ratio.by_day(
                designs[experiment_no], daily[experiment_no], workspace.project.thresholds
            )
            checks.loc[row, "detail"] += f" {days}"
    return checks
