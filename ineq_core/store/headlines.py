"""Keeps `headlines`, the summary that the app's lists and the digest read, in step with audits."""

from collections.abc import Iterable
from datetime import date

import sqlalchemy as sa

from ineq_core.audit.experiment import ALL
from ineq_core.store.database import execute

_INSERT = f"""
    insert into headlines
    select experiment, month, as_of, as_of = max(as_of) over (partition by experiment),
        owner, description, final, kind, gravest.*
    from (
        select distinct on (experiment, month) experiment, as_of, owner, description, final, kind,
            cast(date_trunc('month', last_day) as date) as month
        from audits where experiment = any(:names) order by experiment, month, as_of desc
    ) audit
    left join lateral (
        select segment, variant, metric, epsilon, lift, delta, verdict, sitewide_delta,
            sitewide_verdict, equivalent_treatment < equivalent_control, direction, sitewide,
            coalesce(sitewide_delta, delta)
        from impact_results,
            lateral (values (false, verdict), (true, sitewide_verdict)) scope (sitewide, direction)
        where (experiment, as_of) = (audit.experiment, audit.as_of) and direction <> 'not_audited'
        order by array_position('{{increase,decrease}}', direction), segment <> '{ALL}',
            abs(coalesce(sitewide_delta, delta)) desc, sitewide, metric, variant, epsilon
        limit 1
    ) gravest on true
"""


def refresh_headlines(
    connection: sa.Connection, experiments: Iterable[str], whole_day: date | None = None
) -> None:
    """Call it after writing results. A replaced `whole_day` may have lost some experiments."""
    replaced = execute(
        connection, "select experiment from headlines where as_of = :day", day=whole_day
    )
    names = list({*experiments, *replaced.scalars()})
    execute(connection, "delete from headlines where experiment = any(:names)", names=names)
    execute(connection, _INSERT, names=names)
