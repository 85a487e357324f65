"""The plan, run over everyone in `units` as if they were one experiment."""

from collections.abc import Collection

from ineq_core.audit.experiment import Window
from ineq_core.audit.faults import describe_fault
from ineq_core.audit.refunds import REFUND_NAMES, zeroed
from ineq_core.config import Series
from ineq_core.stats.sums import SUM_NAMES, PowerSums
from ineq_core.warehouse.batch_sums import WideRows
from ineq_core.warehouse.engine import BadData, Engine
from ineq_core.warehouse.entries import Part
from ineq_core.warehouse.entry_values import Batch, EntryValues, Start, batches
from ineq_core.warehouse.isolation import isolating
from ineq_core.warehouse.sources import SeriesColumn, Sources
from ineq_core.warehouse.templates import Sql


def sum_site(
    engine: Engine, sources: Sources, window: Window, metrics: Collection[str]
) -> dict[Series, PowerSums | str]:
    """Each series' sums, over the units of its own type, or why it has none."""
    found: dict[Series, PowerSums | str] = {}
    for kind in engine.project.kinds:
        own = sources.of(kind)
        wanted = [name for name in metrics if name in own.metrics]
        if wanted and own.units:
            found |= _sum_kind(engine, own, window, wanted)
        else:
            series = (each for name in wanted for each in own.metrics[name].series)
            found |= dict.fromkeys(map(_key, series), f"The unit type '{kind}' has no `units`.")
    return found


def _sum_kind(
    engine: Engine, sources: Sources, window: Window, metrics: Collection[str]
) -> dict[Series, PowerSums | str]:
    found: dict[Series, PowerSums | str] = {}

    def enter(share: Sql | None) -> Part:
        listed = engine.subquery(
            "unit_attributes", sources=sources, attributes=[], closes=window.closes, share=share
        )
        return Part(engine.keep("trend/entries", site_units=listed, opens=window.first), share)

    def add(batch: Batch) -> None:
        starts = {0: Start(window.first, from_entry=False)}
        values = EntryValues(engine, sources, parts, starts, window.last, batch, site=True)
        fetched = engine.side_by_side(
            lambda n: engine.fetch(
                "trend/sums", entry_values=values.of_part(n), series=values.series
            ),
            range(len(parts)),
        )
        values.drop()
        rows = WideRows(fetched, values.series)
        settings = [each.metric.settings for each in values.series]
        rare = zeroed(settings, *(rows[name].sum(axis=0) for name in REFUND_NAMES))
        for n, each in enumerate(values.series):
            names = (*SUM_NAMES, "negative", "faulty")
            *sums, negative, faulty = (rows[name][:, n].sum() for name in names)
            fault = faulty > rare[n] and describe_fault(
                each.metric.title, None, negative, faulty - negative
            )
            found[_key(each)] = fault or PowerSums(*sums)

    def give_up(batch: Batch, error: BadData) -> None:
        for each in (each for series in batch for each in series):
            found[_key(each)] = describe_fault(each.metric.title, str(error), 0, 0)

    parts = engine.side_by_side(enter, engine.shares(sources.id_kinds))
    for batch in batches(sources.metrics[name] for name in metrics):
        isolating(add, batch, give_up)
    engine.drop(*(part.rows for part in parts))
    return found


def _key(series: SeriesColumn) -> Series:
    return Series(series.metric.title, series.epsilon)
