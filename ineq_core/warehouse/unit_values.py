"""The plan's second table: what each unit has from a given day on."""

from bisect import bisect_right
from collections.abc import Collection
from datetime import date, timedelta

import pyarrow as pa

from ineq_core.audit.experiment import Window
from ineq_core.warehouse.engine import Engine
from ineq_core.warehouse.sources import MetricColumn, Sources
from ineq_core.warehouse.templates import Sql

_DAYS = pa.schema(
    {"day": pa.date32(), "counts_from": pa.date32(), "age": pa.int32(), "counts": pa.bool_()}
)


def keep_unit_values(
    engine: Engine,
    sources: Sources,
    metrics: list[MetricColumn],
    asked: Collection[date],
    last: date,
    *,
    first_days: int | None = None,
    share: Sql | None = None,
    only: Sql | None = None,
) -> Sql:
    """A table of unit_values.sql, with the totals from each `asked` day to `last`.

    With `first_days`, a total covers only so many days. `only` has the ids of the wanted units.
    """
    window = Window(min(asked), last)
    days = _lapsing(window, first_days) if first_days else _merged(window, sorted(asked))
    rows = [(day, since, (last - since).days, counts) for day, since, counts in days]
    loaded = engine.load("days", pa.table(list(zip(*rows, strict=True)), schema=_DAYS))
    table = engine.keep(
        "unit_values",
        facts=facts_of(engine, sources, metrics, window),
        days=loaded,
        metrics=metrics,
        eve=window.first - timedelta(1),
        first_days=first_days,
        share=share,
        only=only,
        distribute=engine.shuffles and not only,
    )
    engine.drop(loaded)
    return table


def facts_of(engine: Engine, sources: Sources, metrics: list[MetricColumn], window: Window) -> Sql:
    wanted = [source for source in sources.facts if any(map(source.holds, metrics))]
    if metrics[0].settings.aggregate == "count_distinct":
        [source], [metric] = wanted, metrics
        return engine.subquery("distinct_facts", rows=source.rows, metric=metric, window=window)
    return engine.subquery("facts", sources=wanted, metrics=metrics, window=window)


def _merged(window: Window, asked: list[date]) -> list[tuple[date, date, bool]]:
    """A day's facts go with the last asked day before them, so that no row is kept in vain."""
    return [(day, asked[bisect_right(asked, day) - 1], True) for day in window.dates]


def _lapsing(window: Window, first_days: int) -> list[tuple[date, date, bool]]:
    """A unit's total also changes at the last entry that is too early to take in a day's facts."""
    days = window.dates
    lapses = [(day, earlier, False) for day, earlier in zip(days[first_days:], days, strict=False)]
    return [(day, day, True) for day in days] + lapses
