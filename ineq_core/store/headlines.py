"""Keeps `headlines`, the summary that the app's lists and the digest read, in step with audits."""

from collections.abc import Iterable
from datetime import date

import sqlalchemy as sa

from ineq_core.store.database import execute

_INSERT = """
    insert into headlines
    select experiment, month, as_of, as_of = max(as_of) over (partition by experiment),
        owner, description, final, monthly.verdict, gravest.*
    from (
        select distinct on (experiment, month) experiment, as_of, owner, description, final,
            verdict, cast(date_trunc('month', last_day) as date) as month
        from audits where experiment = any(:names) order by experiment, month, as_of desc
    ) monthly
    left join lateral (
        select segment, variant, metric, epsilon, lift, delta, verdict, sitewide_delta,
            sitewide_verdict, users_lost,
            -- What only follows the mean has no direction, and so no place in the rankings.
            case when quiet then null when leading_scope = 'within' then verdict
                else sitewide_verdict end,
            coalesce(sitewide_delta, delta)
        from impact_results
        where (experiment, as_of, position) = (monthly.experiment, monthly.as_of, 0)
            and verdict <> 'not_audited'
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
