"""Backfills that have not finished. What they published is their record of progress."""

from datetime import date
from typing import Any

import sqlalchemy as sa

from ineq_core.audit.experiment import Experiment
from ineq_core.config import Project
from ineq_core.store.database import execute, fetch
from ineq_core.store.runs import KEPT_FOR, audit_settings

_DAYS = "daterange(:first, :last, '[]')"


def begin_backfill(connection: sa.Connection, first: date, last: date, restart: bool) -> None:
    execute(
        connection,
        "delete from unfinished_backfills"
        f" where started_at < now() - {KEPT_FOR} or (:restart and days && {_DAYS})",
        first=first,
        last=last,
        restart=restart,
    )
    execute(
        connection, f"insert into unfinished_backfills values ({_DAYS})", first=first, last=last
    )


def still_to_audit(
    connection: sa.Connection, project: Project, experiments: list[Experiment]
) -> list[Experiment]:
    """Leaves out those that an unfinished backfill did with today's settings and metadata."""
    stored = execute(
        connection,
        "select design -> 'experiment' from audits"
        " where as_of = end_date and settings_id = :settings_id and exists ("
        "  select from unfinished_backfills where days @> as_of and started_at <= audited_at)",
        settings_id=audit_settings(project)[0],
    )
    done = {Experiment.model_validate(each).model_dump_json() for each in stored.scalars()}
    return [each for each in experiments if each.model_dump_json() not in done]


def end_backfill(connection: sa.Connection, first: date, last: date) -> None:
    execute(
        connection,
        f"delete from unfinished_backfills where days <@ {_DAYS}",
        first=first,
        last=last,
    )


def read_at_ends(
    connection: sa.Connection, table: str, ends: list[tuple[str, date]]
) -> list[dict[str, Any]]:
    """The rows of `audits` or `impacts` for these experiments, each as of its day."""
    order = "segment, variant, metric, epsilon" if table == "impacts" else "as_of"
    return fetch(
        connection,
        f"select * from {table} where (experiment, as_of) in"
        " (select * from unnest(cast(:names as text[]), cast(:days as date[])))"
        f" order by as_of, experiment, {order}",
        names=[name for name, _ in ends],
        days=[day for _, day in ends],
    )
