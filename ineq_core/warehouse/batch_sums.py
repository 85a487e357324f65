"""Turns the wide rows that the SQL returns into the long tables of `Totals`."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from ineq_core.audit.totals import ARM, CALENDAR_NAMES, SERIES, SITE_NAMES, SUMS
from ineq_core.stats.sums import CROSS_NAMES, SUM_NAMES, Floats
from ineq_core.warehouse.engine import Fetched
from ineq_core.warehouse.sources import SeriesColumn

Columns = dict[str, np.ndarray]


class SiteSize(NamedTuple):
    listed: float
    repeated: float


@dataclass(frozen=True)
class BatchSums:
    experiment_nos: list[int]
    series: list[SeriesColumn]
    site_size: SiteSize | None
    arms: Sequence[Fetched] = ()
    """Rows of power_sums.sql."""
    site: Sequence[Fetched] = ()
    """Rows of site_sums.sql."""
    caps: pd.DataFrame | None = None
    error: str | None = None
    """Why there are no rows."""


class WideRows:
    """Fetched numbers, with NULL as 0."""

    def __init__(self, parts: Sequence[Fetched], series: list[SeriesColumn]) -> None:
        self._places = {name: place for place, name in enumerate(parts[0].names)}
        rows = np.array([row for part in parts for row in part.rows], float)
        self._rows = np.nan_to_num(rows.reshape(-1, len(self._places)))
        self._series = series

    def key(self, *names: str) -> np.ndarray:
        return self._rows[:, [self._places[name] for name in names]].astype(np.int64)

    def has(self, name: str) -> bool:
        return f"{self._series[0].name}_{name}" in self._places

    def __getitem__(self, name: str) -> Floats:
        """A column for each series."""
        places = [self._places[name if name == "n" else f"{s.name}_{name}"] for s in self._series]
        return self._rows[:, places]


def combine(batches: list[BatchSums], units: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The `sums` and `series` of `Totals`."""
    sums, series = [], []
    for batch in batches:
        arms = WideRows(batch.arms or [_only_counts(batch, units)], batch.series)
        sums.append(_sums(arms, batch))
        series.append(_series(arms, batch))
    return _frame(sums, SUMS), _frame(series, SERIES)


def _only_counts(batch: BatchSums, units: pd.DataFrame) -> Fetched:
    """What a metric whose SQL failed still has."""
    analysed = units[units["experiment_no"].isin(batch.experiment_nos) & units["arm"].ge(0)]
    sums = [f"{s.name}_{name}" for s in batch.series for name in (*SUM_NAMES, "faulty", "negative")]
    rows = [(*row, 1, 1, *[0] * len(sums)) for row in analysed[[*ARM, "n"]].to_numpy()]
    return Fetched([*ARM, "n", "counted", "listed", *sums], rows)


def _calendar(arms: WideRows, name: str) -> Floats:
    """Where all units enter at the start, their own totals are the calendar's."""
    return arms[f"c{name}" if arms.has(f"c{name}") else name]


def _sums(arms: WideRows, batch: BatchSums) -> Columns:
    keys, group = np.unique(arms.key(*ARM), axis=0, return_inverse=True)
    counted = arms.key("counted")

    def total(values: Floats) -> Floats:
        return _added(values, group.ravel(), len(keys))

    sums = {name: total(arms[name] * counted) for name in SUM_NAMES}
    for name, calendar_name in zip(SUM_NAMES, CALENDAR_NAMES, strict=True):
        sums[calendar_name] = total(_calendar(arms, name))
    for name, (own, other) in zip(CROSS_NAMES, product("xy", "xy"), strict=True):
        products = arms[f"{own}c{other}" if arms.has("xcx") else min(own + other, other + own)]
        mean = total(_calendar(arms, other) * counted) / np.maximum(sums["n"], 1)
        sums[name] = total(products * counted) - sums[own] * mean
    return _long(dict(zip(ARM, keys.T, strict=True)), sums, batch)


def _series(arms: WideRows, batch: BatchSums) -> Columns:
    numbers = np.array(sorted(batch.experiment_nos))
    shape = len(numbers), len(batch.series)

    def total(rows: WideRows, values: Floats) -> Floats:
        return _added(values, np.searchsorted(numbers, rows.key("experiment_no")[:, 0]), shape[0])

    size = batch.site_size or SiteSize(np.nan, np.nan)
    negative, faulty = (total(arms, arms[n] * arms.key("counted")) for n in ("negative", "faulty"))
    found: Columns = {"negative": negative, "invalid": faulty - negative}
    site = WideRows(batch.site, batch.series) if batch.site else None
    for name in SITE_NAMES:
        # An analysed unit that `units` lacks is part of the site all the same.
        unlisted = total(arms, _calendar(arms, name) * (1 - arms.key("listed")))
        listed = size.listed if name == "n" else total(site, site[name]) if site else np.nan
        found[f"site_{name}"] = unlisted + listed
    caps = np.nan if batch.caps is None else batch.caps.loc[numbers].to_numpy()
    shared = {"cap": caps, "error": np.array(batch.error, object), **size._asdict()}
    found |= {name: np.broadcast_to(value, shape) for name, value in shared.items()}
    return _long({"experiment_no": numbers}, found, batch)


def _added(values: Floats, group: np.ndarray, groups: int) -> Floats:
    totals = np.zeros((groups, values.shape[1]))
    np.add.at(totals, group, values)
    return totals


def _long(keys: Columns, values: Columns, batch: BatchSums) -> Columns:
    """A row for each row and series."""
    count = len(keys["experiment_no"])
    return {
        **{name: np.repeat(key, len(batch.series)) for name, key in keys.items()},
        **{name: value.ravel() for name, value in values.items()},
        "metric": np.tile(np.array([each.metric.title for each in batch.series], object), count),
        "epsilon": np.tile([each.epsilon for each in batch.series], count),
    }


def _frame(tables: list[Columns], types: dict[str, type]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            name: pd.Series(np.concatenate([t[name] for t in tables] or [np.empty(0)]), dtype=kind)
            for name, kind in types.items()
        }
    )
