"""Sums units into random buckets, once, so that they can be dealt into arms many times."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ineq_core.audit.calibration import Buckets
from ineq_core.audit.experiment import Window
from ineq_core.audit.faults import describe_fault
from ineq_core.config import Series
from ineq_core.stats.rerandomise import Layout
from ineq_core.stats.sums import SUM_NAMES
from ineq_core.warehouse.aggregate import metric_groups
from ineq_core.warehouse.engine import BadData, Engine
from ineq_core.warehouse.sources import Sources
from ineq_core.warehouse.templates import Sql, values
from ineq_core.warehouse.unit_values import View, keep_unit_values

# Each shuffle maps a unit's lot by its own (factor · lot + addend) mod PRIME.
PRIME = 2**31 - 1


def sum_buckets(
    engine: Engine, sources: Sources, population: Sql, window: Window, layout: Layout, seed: int
) -> Buckets:
    """`population` is a table of calibrate/population.sql."""
    draws = np.random.default_rng(seed).integers(1, PRIME, (layout.shuffles, 2)).tolist()
    shuffles = values((number, *draw) for number, draw in enumerate(draws))
    dealing = {"shuffles": shuffles, "prime": PRIME, "buckets": layout.buckets}
    found = Buckets({}, {})

    def select(name: str, view: View, **parameters: object) -> pd.DataFrame:
        unit_values = keep_unit_values(engine, sources, [view])
        rows = engine.select(
            name, view=view, population=population, unit_values=unit_values, **parameters
        )
        engine.drop(unit_values)
        return rows

    def capped(view: View) -> View:
        if not view.columns[0].metric.cap_percentile:
            return view
        caps = select("calibrate/caps", view).astype(float).iloc[0]
        return replace(view, caps=[None if pd.isna(cap) else cap for cap in caps])

    def add(view: View) -> None:
        try:
            rows = select("calibrate/buckets", capped(view), **dealing)
        except BadData as error:
            if len(view.columns) == 1:
                title = view.columns[0].title
                found.faults[title] = describe_fault(title, str(error), 0, 0)
                return
            half = len(view.columns) // 2
            add(view.part(slice(half)))
            add(view.part(slice(half, None)))
        else:
            _decode(rows, view, layout, found)

    for columns in metric_groups(sources):
        add(View(window, columns, [column.metric.cap for column in columns], []))
    return found


def _decode(rows: pd.DataFrame, view: View, layout: Layout, found: Buckets) -> None:
    shuffle, bucket, faults, n = (
        rows[name].to_numpy(np.int64) for name in ("shuffle", "bucket", "faults", "n")
    )
    for number, (position, epsilon) in enumerate(view.series):
        title = view.columns[position].title
        fault = np.where(shuffle == 0, faults >> 2 * position & 3, 0)
        if fault.any():
            found.faults[title] = describe_fault(
                title, None, n[fault == 1].sum(), n[fault == 2].sum()
            )
        columns = ["n", *(f"{name}_{number}" for name in SUM_NAMES[1:])]
        sums = np.zeros((layout.shuffles, layout.buckets, len(SUM_NAMES)))
        np.add.at(sums, (shuffle, bucket), np.nan_to_num(rows[columns].to_numpy(float)))
        found.sums[Series(title, epsilon)] = sums
