"""The app's lists. They read one row for each experiment, never its daily results."""

from dataclasses import dataclass, replace
from datetime import date

import sqlalchemy as sa

from ineq_core.audit.model import FLAGS, Headline, Impact, Rows
from ineq_core.audit.review import CLOSED
from ineq_core.store.database import execute, fetch

PAGE_SIZE = 25
PLOTTED = 60
QUEUE_ORDERS = {
    "impact": "impact desc nulls last",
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
_MATCHING = "searched like all(string_to_array(lower(:words), ' '))"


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
        f"{_STATUS} and :kind in ('', kind) and {_MATCHING}",
        QUEUE_ORDERS[order],
        {"words": _words(search), "kind": kind, "status": status},
    )


def knowledge(search: str = "", intervention: str = "") -> Listing:
    """The reviews that a person has touched, the latest first."""
    return Listing(
        _REVIEW,
        "reviews",
        f"updated_at is not null and :intervention in ('', intervention) and {_MATCHING}",
        "updated_at desc",
        {"words": _words(search), "intervention": intervention},
    )


def experiments(search: str = "") -> Listing:
    """Every experiment, flagged or not, by its newest audit."""
    return Listing(
        "*",
        "headlines",
        f"newest and {_MATCHING}",
        "abs(change) desc nulls last",
        {"words": _words(search)},
    )


def count_kinds(connection: sa.Connection, status: str) -> dict[str, int]:
    sql = f"select kind, count(*) as total from reviews where {_STATUS} group by kind"
    return {row.kind: row.total for row in execute(connection, sql, status=status)}


def plotted(connection: sa.Connection, reviews: Listing) -> list[Headline]:
    """The first of these reviews, and the latest unflagged experiments as a background."""
    rows = fetch(
        connection,
        f"""
        select *, {_HEADLINES_IMPACT} from (
            select * from headlines where newest and experiment = any(array(
                select experiment from reviews where {reviews.where}
                order by {reviews.order}, experiment limit {PLOTTED}
            ))
            union all (
                select * from headlines h where newest and direction = 'no_evidence'
                    and not exists (select from reviews where experiment = h.experiment)
                order by as_of desc limit {PLOTTED // 2}
            )
        ) shown
        """,
        **reviews.parameters,
    )
    return _headlines(rows)


def interventions(connection: sa.Connection, limit: int = 20) -> Rows:
    """What the commonest kinds of intervention did. Dismissed and lapsed flags are no evidence."""
    return fetch(
        connection,
        """
        select intervention, count(*) as reviews,
            count(*) filter (where kind = 'increase') as raised,
            count(*) filter (where kind = 'decrease') as lowered,
            count(*) filter (where kind = 'disparity') as uneven,
            count(*) filter (where not intended) as unintended,
            percentile_cont(0.5) within group (order by sitewide_delta) as median_sitewide_delta
        from reviews
        where intervention is not null and holds and status <> 'dismissed'
            and kind <> 'data_quality'
        group by intervention order by reviews desc, intervention limit :limit
        """,
        limit=limit,
    )


def newest_month(connection: sa.Connection) -> date | None:
    return execute(connection, "select max(month) from headlines").scalar()


def month_totals(connection: sa.Connection, month: date) -> dict[str, int]:
    """How many experiments ended the month with each verdict."""
    sql = "select kind, count(*) as total from headlines where month = :month group by kind"
    return {row.kind: row.total for row in execute(connection, sql, month=month)}


def month_ranking(
    connection: sa.Connection, month: date, direction: str, limit: int
) -> list[Headline]:
    """The largest flagged changes in one direction, each by its last audit of the month."""
    order = f"order by change {'desc' if direction == 'increase' else 'asc'}, experiment"
    rows = fetch(
        connection,
        f"""
        select experiment, direction, shown.as_of, coalesce(r.owner, shown.owner) as owner,
            shown.description, shown.segment, shown.variant, shown.metric, shown.epsilon,
            shown.lift, shown.delta, verdict, shown.sitewide_delta, sitewide_verdict, users_lost,
            status, intended, intervention, {_HEADLINES_IMPACT}
        from (
            select * from headlines where month = :month and direction = :direction
            {order} limit :limit
        ) shown
        left join reviews r using (experiment) {order}
        """,
        month=month,
        direction=direction,
        limit=limit,
    )
    return _headlines(rows, "direction")


def _headlines(rows: Rows, verdict: str = "kind") -> list[Headline]:
    impacts = [found and Impact.of(found) for found in (row.pop("impact_row") for row in rows)]
    return [
        Headline(row["experiment"], row[verdict], impact, row["owner"], row["description"], row)
        for row, impact in zip(rows, impacts, strict=True)
    ]


def _last_page(total: int) -> int:
    return max(1, -(-total // PAGE_SIZE))


def _words(search: str) -> str:
    """A pattern for each word, all of which must match."""
    plain = search.translate({ord(special): f"\\{special}" for special in "\\%_"})
    return " ".join(f"%{word}%" for word in plain.split())
