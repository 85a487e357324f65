"""Reads stored audits for pages and reports. Each query reads one experiment or one day."""

from datetime import date
from typing import Any

import sqlalchemy as sa

from ineq_core.audit.model import Impact
from ineq_core.store.database import execute, fetch


def audited_days(connection: sa.Connection, experiment: str) -> list[date]:
    """The newest first."""
    sql = "select as_of from audits where experiment = :name order by as_of desc"
    return list(execute(connection, sql, name=experiment).scalars())


def newest_day(connection: sa.Connection) -> date | None:
    return execute(connection, "select max(as_of) from audits").scalar()


def days_between(
    connection: sa.Connection, first: date, last: date, experiment: str | None = None
) -> dict[date, list[str]]:
    """The experiments audited as of each day, the earliest first."""
    sql = (
        "select as_of, array_agg(experiment) as names from audits"
        " where as_of between :first and :last and (:name is null or experiment = :name)"
        " group by as_of order by as_of"
    )
    found = execute(connection, sql, first=first, last=last, name=experiment)
    return {row.as_of: row.names for row in found}


def read_audits(
    connection: sa.Connection, as_of: date, experiment: str | None = None
) -> list[dict[str, Any]]:
    return fetch(
        connection,
        """
        select experiment, a.as_of, coalesce(assigned_owner, a.owner) as owner, a.description,
            start_date, last_day, final, units, unit_type, verdict, doubt,
            design -> 'clusters' -> 0 is not null as clustered
        from audits a left join reviews using (experiment)
        where a.as_of = :as_of and (:name is null or experiment = :name) order by experiment
        """,
        as_of=as_of,
        name=experiment,
    )


def impact_by_day(
    connection: sa.Connection, experiment: str, as_of: date, impact: Impact
) -> list[dict[str, Any]]:
    """The rows of this impact and its earlier selves. Reruns for late data replace the last day."""
    return fetch(
        connection,
        """
        select distinct on (last_day) last_day, impact_results.*
        from impact_results join audits using (experiment, as_of)
        where (experiment, segment, variant, metric, epsilon)
            = (:experiment, :segment, :variant, :metric, :epsilon) and as_of <= :as_of
            -- An experiment that was started again has a new history.
            and start_date = (
                select start_date from audits where (experiment, as_of) = (:experiment, :as_of)
            )
        order by last_day, as_of desc
        """,
        experiment=experiment,
        as_of=as_of,
        **{name: getattr(impact, name) for name in ("segment", "variant", "metric", "epsilon")},
    )
