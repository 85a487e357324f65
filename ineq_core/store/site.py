"""The site's trend and the ledger of launches."""

import json
from collections.abc import Sequence
from dataclasses import asdict, fields
from datetime import date

import sqlalchemy as sa

from ineq_core.audit.experiment import ALL, Window
from ineq_core.audit.ledger import Entry
from ineq_core.audit.model import Flat, Rows
from ineq_core.audit.trend import SiteIndex
from ineq_core.store.database import execute, fetch, lock

_INDEX = [field.name for field in fields(SiteIndex)]


def read_indices(connection: sa.Connection, days: Window) -> list[SiteIndex]:
    """Of the periods within these days, the earliest first."""
    sql = "select * from site_indices where period between :first and :last order by period"
    found = map(SiteIndex.of, fetch(connection, sql, **days._asdict()))
    return [each for each in found if each.window.last <= days.last]


def save_indices(connection: sa.Connection, indices: Sequence[SiteIndex]) -> None:
    """A sound index outlasts its source's rows, unless the metric is now defined otherwise."""
    execute(
        connection,
        f"""
        insert into site_indices as old
        select * from jsonb_populate_recordset(null::site_indices, :rows)
        on conflict (grain, period, metric, epsilon) do update
        set {", ".join(f"{name} = excluded.{name}" for name in _INDEX)}
        where old.atkinson is null or old.doubt is not null or old.definition <> excluded.definition
            or (excluded.atkinson is not null and excluded.doubt is null)
        """,
        rows=_json(indices),
    )
    execute(
        connection,
        "update site_indices old set seen_to = new.seen_to"
        " from jsonb_populate_recordset(null::site_indices, :rows) new"
        " where (old.grain, old.period, old.metric, old.epsilon)"
        " = (new.grain, new.period, new.metric, new.epsilon) and old.seen_to < new.seen_to",
        rows=_json(indices),
    )


def newest_site_day(connection: sa.Connection) -> date | None:
    """The last day of the newest period or launch."""
    return execute(
        connection,
        """
        select greatest(
            (select date(max(period + cast('1 ' || grain as interval))) - 1 from site_trend),
            (select max(launched_on) from ledger_entries)
        )
        """,
    ).scalar()


def last_results(connection: sa.Connection) -> Rows:
    """The whole-experiment impacts of each run's last audit."""
    return fetch(
        connection,
        """
        select experiment, as_of, last_day, variant, metric, epsilon, doubt,
            sitewide_delta, sitewide_std_error, sitewide_verdict, sitewide_reason
        from (
            select distinct on (experiment, start_date) experiment, as_of, last_day
            from audits order by experiment, start_date, as_of desc
        ) last
        join impact_results using (experiment, as_of) where segment = :whole
        """,
        whole=ALL,
    )


def replace_ledger(connection: sa.Connection, entries: Sequence[Entry]) -> None:
    lock(connection, "ledger")
    execute(connection, "delete from ledger_entries")
    execute(
        connection,
        "insert into ledger_entries"
        " select * from jsonb_populate_recordset(null::ledger_entries, :rows)"
        " on conflict do nothing",
        rows=_json(entries),
    )


def read_ledger(connection: sa.Connection, days: Window) -> list[Entry]:
    sql = (
        "select * from ledger_entries where launched_on between :first and :last"
        " order by launched_on, experiment"
    )
    return list(map(Entry.of, fetch(connection, sql, **days._asdict())))


def _json(rows: Sequence[Flat]) -> str:
    return json.dumps(list(map(asdict, rows)), default=str)
