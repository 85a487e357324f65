"""Sums units into random buckets, once, so that they can be dealt into arms many times."""

import numpy as np
import pyarrow as pa

from ineq_core.audit.calibration import Buckets
from ineq_core.audit.experiment import Window
from ineq_core.audit.faults import describe_fault
from ineq_core.audit.refunds import REFUND_NAMES, zeroed
from ineq_core.audit.strata import Design
from ineq_core.config import Series
from ineq_core.stats.rerandomise import Layout
from ineq_core.stats.sums import SUM_NAMES
from ineq_core.warehouse.batch_sums import WideRows
from ineq_core.warehouse.engine import BadData, Engine
from ineq_core.warehouse.entries import Part
from ineq_core.warehouse.entry_values import Batch, EntryValues, Start, batches
from ineq_core.warehouse.isolation import isolating
from ineq_core.warehouse.sources import Sources
from ineq_core.warehouse.templates import Sql

# Each shuffle maps a unit's lot by its own (factor · lot + addend) mod PRIME.
PRIME = 2**31 - 1


def sum_buckets(
    engine: Engine,
    sources: Sources,
    population: Sql,
    window: Window,
    design: Design | None,
    layout: Layout,
    seed: int,
) -> Buckets:
    """`population` is a table of calibrate/population.sql; `design` that of its experiment."""
    factor, addend = np.random.default_rng(seed).integers(1, PRIME, (layout.shuffles, 2)).T
    if design and design.clusters:  # A lot is a block already.
        factor, addend = np.ones_like(factor), np.zeros_like(addend)
    draws = pa.table({"shuffle": np.arange(layout.shuffles), "factor": factor, "addend": addend})
    dealing = {"shuffles": engine.load("shuffles", draws), "prime": PRIME}
    found = Buckets({}, {})

    def add(batch: Batch) -> None:
        from_entry = bool(design and design.counts_from_entry(batch[0][0].metric.window))
        starts = {0: Start(window.first, from_entry)}
        values = EntryValues(engine, sources, [Part(population)], starts, window.last, batch)
        fetched = engine.fetch(
            "calibrate/buckets",
            entry_values=values.rows(),
            series=values.series,
            buckets=layout.buckets,
            **dealing,
        )
        values.drop()
        rows = WideRows([fetched], values.series)
        shuffle, bucket = rows.key("shuffle", "bucket").T
        sums = np.zeros((layout.shuffles, layout.buckets, len(values.series), len(SUM_NAMES)))
        sums[shuffle, bucket] = np.stack([rows[name] for name in SUM_NAMES], axis=-1)
        faulty, negative, *scale = (
            rows[name][shuffle == 0].sum(axis=0) for name in ("faulty", *REFUND_NAMES)
        )
        rare = zeroed([each.metric.settings for each in values.series], negative, *scale)
        for n, each in enumerate(values.series):
            title = each.metric.title
            found.sums[Series(title, each.epsilon)] = sums[:, :, n]
            if faulty[n] > rare[n]:
                invalid = faulty[n] - negative[n]
                found.faults[title] = describe_fault(title, None, negative[n], invalid)

    def give_up(batch: Batch, error: BadData) -> None:
        for title in (series[0].metric.title for series in batch):
            found.faults[title] = describe_fault(title, str(error), 0, 0)

    for title, metric in sources.metrics.items():
        if metric.settings.measured_over:
            found.faults[title] = "A metric with measured_over cannot be calibrated."
    for batch in batches(
        each for title, each in sources.metrics.items() if title not in found.faults
    ):
        isolating(add, batch, give_up)
    return found
