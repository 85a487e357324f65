"""The app's lists. They read one row for each experiment, never its daily results."""

from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import date

import sqlalchemy as sa

from ineq_core.audit.model import FLAGS, GroupLift, Headline, Impact, Row, Rows
from ineq_core.audit.review import CLOSED
from ineq_core.store.database import execute, fetch
from ineq_core.store.evidence import GRAVEST_FIRST
from ineq_core.store.search import patterns

PAGE_SIZE = 25
PLOTTED = 60
LAPSED = "lapsed"
"""In place of its kind, for a review whose finding no longer holds."""
QUEUE_ORDERS = {
    "impact": "impact desc nulls last",
    "gravest": GRAVEST_FIRST,
    "within": "abs(delta) desc nulls last",
    "newest": "first_flagged desc",
}
_REVIEW = (
    "experiment, description, owner, status, kind, holds, first_flagged, as_of, subject, segment,"
    " variant, lift, delta, sitewide_delta, evidence ->> 'verdict' as verdict,"
    " evidence ->> 'sitewide_verdict' as sitewide_verdict, intended, intervention, notes,"
    " updated_by, updated_at"
)
# Each list's row of impact_results, if it has one.
_REVIEWS_IMPACT = f"case when kind in {FLAGS} then evidence end as impact_row"
_HEADLINES_IMPACT = """(
    select to_jsonb(i) from impact_results i
    where (i.experiment, i.as_of, i.segment, i.variant, i.metric, i.epsilon)
        = (shown.experiment, shown.as_of, shown.segment, shown.variant, shown.metric, shown.epsilon)
) as impact_row"""
_STATUS = f"(:status in ('all', status) or (:status = 'open' and status not in {CLOSED}))"
_KIND = f"case when holds then kind else '{LAPSED}' end"
_MATCHING = "~ all(cast(:words as text[]))"
_REVIEW_MATCHES = f"searched || ' ' || reviewers {_MATCHING}"
# An owner that a reviewer has assigned stands in for the declared one.
_OWNED = """(
    select experiment, month, h.as_of, newest, coalesce(assigned_owner, h.owner) as owner,
        h.description, h.kind, h.segment, h.variant, h.metric, h.epsilon, h.lift, h.delta, verdict,
        h.sitewide_delta, sitewide_verdict, users_lost, direction, change,
        status, intended, intervention,
        case when assigned_owner is null then h.searched
            else lower(concat_ws(' ', experiment, h.description, assigned_owner))
        end || coalesce(' ' || reviewers, '') as searched
    from headlines h left join reviews using (experiment)
) owned"""


@dataclass(frozen=True)
class Page:
    rows: list[Headline]
    number: int
    total: int

    @property
    def last(self) -> int:
        return _last_page(self.total)


@dataclass(frozen=True)
class Listing:
    """The rows of `table` that meet `where`, in `order`."""

    columns: str
    table: str
    where: str
    order: str
    parameters: dict[str, object]

    def page(self, connection: sa.Connection, number: int) -> Page:
        """A number past the end gives the last page."""
        counting = f"select count(*) from {self.table} where {self.where}"
        total = execute(connection, counting, **self.parameters).scalar_one()
        number = min(number, _last_page(total))
        impact = _REVIEWS_IMPACT if self.table == "reviews" else _HEADLINES_IMPACT
        listing = replace(self, columns=f"{self.columns}, {impact}")
        rows = listing.rows(connection, PAGE_SIZE, (number - 1) * PAGE_SIZE)
        return Page(_headlines(rows), number, total)

    def rows(self, connection: sa.Connection, limit: int | None = None, skip: int = 0) -> Rows:
        # The columns are worked out after the limit, and so only for the rows that are shown.
        order = f"order by {self.order}, experiment"
        return fetch(
            connection,
            f"select {self.columns} from (select * from {self.table} where {self.where} {order}"
            f" limit :limit offset :skip) shown {order}",
            limit=limit,
            skip=skip,
            **self.parameters,
        )


def queue(search: str = "", kind: str = "", status: str = "open", order: str = "impact") -> Listing:
    return Listing(
        _REVIEW,
        "reviews",
        f"{_STATUS} and :kind in ('', {_KIND}) and {_REVIEW_MATCHES}",
        QUEUE_ORDERS[order],
        {"words": patterns(search), "kind": kind, "status": status},
    )


def knowledge(search: str = "", intervention: str = "") -> Listing:
    """The reviews that a person has touched, the latest first."""
    return Listing(
        _REVIEW,
        "reviews",
        f"updated_at is not null and :intervention in ('', intervention) and {_REVIEW_MATCHES}",
        "updated_at desc",
        {"words": patterns(search), "intervention": intervention},
    )


def experiments(search: str = "") -> Listing:
    """Every experiment, flagged or not, by its newest audit."""
    return Listing(
        "*",
        _OWNED,
        f"newest and searched {_MATCHING}",
        "abs(change) desc nulls last",
        {"words": patterns(search)},
    )


def count_kinds(connection: sa.Connection, reviews: Listing) -> dict[str, int]:
    """How many reviews this queue would list for each choice of kind."""
    sql = f"select {_KIND} as kind, count(*) as total from reviews where {reviews.where} group by 1"
    found = execute(connection, sql, **reviews.parameters | {"kind": ""})
    return {row.kind: row.total for row in found}


def plotted(connection: sa.Connection, reviews: Listing, background: bool) -> list[Headline]:
    """The first of these reviews that hold. The `background` is the latest unflagged experiments.

    A finding with no impact of its own takes that of the experiment's newest audit.
    """
    rows = fetch(
        connection,
        f"""
        select experiment, r.kind, r.owner, r.description, coalesce(own, impact_row) as impact_row
        from (
            select *, case when kind in {FLAGS} then evidence end as own from reviews
            where holds and {reviews.where} order by {reviews.order}, experiment limit {PLOTTED}
        ) r
        left join lateral (
            select {_HEADLINES_IMPACT} from headlines shown
            where own is null and newest and experiment = r.experiment
        ) audited on true
        union all
        select experiment, kind, owner, description, {_HEADLINES_IMPACT} from (
            select * from headlines h where :background and newest and kind = 'no_evidence'
                and not exists (select from reviews where experiment = h.experiment)
            order by as_of desc limit {PLOTTED // 2}
        ) shown
        """,
        background=background,
        **reviews.parameters,
    )
    return _headlines(rows)


def interventions(connection: sa.Connection) -> Rows:
    """What each kind of intervention did. Dismissed and lapsed flags are no evidence."""
    return fetch(
        connection,
        """
        select intervention, count(*) as reviews, array_agg(kind) as kinds,
            count(*) filter (where intended) as intended,
            count(*) filter (where not intended) as unintended,
            percentile_cont(0.5) within group (order by sitewide_delta) as median_sitewide_delta
        from reviews where intervention is not null and holds and status <> 'dismissed'
        group by intervention order by reviews desc, intervention
        """,
    )


def named_interventions(connection: sa.Connection) -> list[str]:
    sql = "select distinct intervention from reviews where intervention is not null order by 1"
    return list(execute(connection, sql).scalars())


def notes(connection: sa.Connection, experiments: list[str]) -> dict[str, list[Row]]:
    """Each experiment's notes with their authors, the newest first."""
    found = defaultdict(list)
    for row in fetch(
        connection,
        "select experiment, changed_by, changed_at, new_value as text from review_changes"
        " where experiment = any(:names) and field = 'note' order by change_id desc",
        names=experiments,
    ):
        found[row["experiment"]].append(row)
    return {name: list(found[name]) for name in experiments}


def newest_month(connection: sa.Connection) -> date | None:
    return execute(connection, "select max(month) from headlines").scalar()


def month_totals(connection: sa.Connection, month: date) -> dict[str, int]:
    """How many experiments ended the month with each verdict, or with an unranked flag."""
    sql = (
        "select case when kind in ('increase', 'decrease') and direction is null"
        " then 'follows_mean' else kind end as kind, count(*) as total"
        " from headlines where month = :month group by 1"
    )
    return {row.kind: row.total for row in execute(connection, sql, month=month)}


def month_ranking(
    connection: sa.Connection, month: date, direction: str, limit: int
) -> list[Headline]:
    """The largest flagged changes in one direction, each by its last audit of the month."""
    order = f"order by change {'desc' if direction == 'increase' else 'asc'}, experiment"
    rows = fetch(
        connection,
        f"""
        select experiment, direction, as_of, owner, description, segment, variant, metric, epsilon,
            lift, delta, verdict, sitewide_delta, sitewide_verdict, users_lost,
            status, intended, intervention, nullif(kind, direction) as other_finding,
            {_HEADLINES_IMPACT}
        from (
            select * from {_OWNED} where month = :month and direction = :direction
            {order} limit :limit
        ) shown {order}
        """,
        month=month,
        direction=direction,
        limit=limit,
    )
    return _headlines(rows, "direction")


def month_losses(connection: sa.Connection, month: date, limit: int) -> list[Headline]:
    """The experiments in whose last audit of the month a group lost, the largest loss first."""
    rows = fetch(
        connection,
        f"""
        select experiment, as_of, kind, owner, description, status, null as impact_row,
            to_jsonb(clearest) as "group"
        from {_OWNED} join lateral (
            select * from group_results g
            where (g.experiment, g.as_of, g.verdict) = (owned.experiment, owned.as_of, 'loss')
            order by position limit 1
        ) clearest using (experiment, as_of)
        where month = :month order by abs(clearest.lift) desc, experiment limit :limit
        """,
        month=month,
        limit=limit,
    )
    for row in rows:
        row["group"] = GroupLift.of(row["group"])
    return _headlines(rows)


def _headlines(rows: Rows, verdict: str = "kind") -> list[Headline]:
    impacts = [found and Impact.of(found) for found in (row.pop("impact_row") for row in rows)]
    return [
        Headline(row["experiment"], row[verdict], impact, row["owner"], row["description"], row)
        for row, impact in zip(rows, impacts, strict=True)
    ]


def _last_page(total: int) -> int:
    return max(1, -(-total // PAGE_SIZE))
