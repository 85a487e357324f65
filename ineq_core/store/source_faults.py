"""Follows faults that are no owner's doing, so that each is told once and not once a day."""

from datetime import date
from typing import Any

import pandas as pd
import sqlalchemy as sa

from ineq_core.audit.verdicts import Results
from ineq_core.store import outbox
from ineq_core.store.database import execute, fetch, lock
from ineq_core.store.runs import Run

LOST_EXPERIMENTS = (
    "`experiments` or `variants` has lost most of its rows, so those experiments were not audited. "
    "Their stored results stay. Check the load of both sources."
)


def track_faults(connection: sa.Connection, run: Run, results: Results) -> None:
    """A fault is told again once it has doubled, or has moved to other experiments altogether."""
    experiments = [design.experiment for design in results.designs]
    as_of = max(experiment.as_of for experiment in experiments)
    faults = results.checks[results.checks["severity"].isin(("source", "error"))]
    doubted = results.impacts[results.impacts["doubt"].notna()]
    doubted = doubted[~doubted["experiment_no"].isin(faults["experiment_no"][_is_own(faults)])]
    for (check_name, severity), rows in faults.groupby(["check_name", "severity"]):
        names = sorted({experiments[experiment_no].name for experiment_no in rows["experiment_no"]})
        # The other checks count the metrics at fault, whichever experiments read them.
        by_experiment = bool(_is_own(rows).all())
        worst = rows.sort_values("observed", ascending=False, kind="stable").iloc[0]
        execute(
            connection,
            """insert into source_faults as f
            values (:check_name, :severity, :as_of, :detail, :names, :extent)
            on conflict (check_name, severity) do update
            set as_of = :as_of, detail = :detail, experiments = :names, extent = :extent,
                alert_id = case when :extent < 2 * f.alerted_extent
                    and (f.experiments && :names or not :by_experiment) then f.alert_id end
            where f.as_of <= :as_of and :whole_day""",
            check_name=check_name,
            severity=severity,
            as_of=as_of,
            detail=worst["detail"],
            names=names,
            extent=len(names) if by_experiment else max(doubted["metric"].nunique(), 1),
            by_experiment=by_experiment,
            whole_day=run.whole_day is not None,
        )
    # Only a run of every experiment can show that a fault has ended.
    execute(
        connection,
        "delete from source_faults where as_of <= :day"
        " and check_name not in ('experiments', 'offers')"
        " and (check_name, severity) not in"
        " (select * from unnest(cast(:checks as text[]), cast(:severities as text[])))",
        day=run.whole_day,
        checks=faults["check_name"].tolist(),
        severities=faults["severity"].tolist(),
    )


def _is_own(faults: pd.DataFrame) -> pd.Series:
    """Whether a failed check is about one experiment, and not about a source that all share."""
    return faults["severity"].eq("error") | faults["check_name"].eq("assignments")


def track_catalogue(
    connection: sa.Connection, check: str, as_of: date, detail: str, names: list[str]
) -> None:
    """The catalogue lacks these names. With none, that fault has ended."""
    if names:
        track_fault(connection, check, "source", as_of, detail, names)
    else:
        ended = "delete from source_faults where check_name = :check and as_of <= :as_of"
        execute(connection, ended, check=check, as_of=as_of)


def track_fault(
    connection: sa.Connection, name: str, severity: str, as_of: date, detail: str, names: list[str]
) -> None:
    """For one that keeps these experiments from being audited at all."""
    lock(connection, "publish")
    execute(
        connection,
        "insert into source_faults values (:name, :severity, :as_of, :detail, :names, 1)"
        " on conflict (check_name, severity) do update"
        " set as_of = :as_of, detail = :detail, experiments = :names",
        as_of=as_of,
        name=name,
        severity=severity,
        detail=detail,
        names=names,
    )
    outbox.queue_notice(connection)


def checks_not_run(connection: sa.Connection, run: Run) -> list[str]:
    names = execute(
        connection,
        "select distinct check_name from check_results join audits using (experiment, as_of)"
        " where audited_at = :began and severity = 'error' order by 1",
        began=run.started_at,
    )
    return list(names.scalars())


def faults_of_alert(connection: sa.Connection, alert_id: int) -> list[dict[str, Any]]:
    return fetch(
        connection, "select * from source_faults where alert_id = :id order by 1, 2", id=alert_id
    )
