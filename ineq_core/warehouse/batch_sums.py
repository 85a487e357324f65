"""Turns the wide rows that the SQL returns into the long tables of `Totals`."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from ineq_core.audit.refunds import REFUND_NAMES, zeroed
from ineq_core.audit.totals import (
    ARM,
    CALENDAR_HISTORY,
    GROUPS,
    OWN_HISTORY,
    SERIES,
    SITE_NAMES,
    SUMS,
)
from ineq_core.stats.sums import CROSS_NAMES, SUM_NAMES, Floats
from ineq_core.warehouse.engine import Fetched
from ineq_core.warehouse.grouping import Grouping
from ineq_core.warehouse.sources import SeriesColumn

Columns = dict[str, np.ndarray]
GROUP_SUMS = {name: name for name in ("n", "active", "x", "xx")} | {
    "h": "hx",
    "hh": "hxx",
    "xh": "xhx",
}
"""The columns of `Totals.groups`, each with its ending in power_sums.sql."""
_AS_OWN = {
    **{f"c{name}": name for name in (*SUM_NAMES, *SITE_NAMES)},
    **{f"{a}c{b}": min(a + b, b + a) for a, b in product("xy", "xy")},
    **{f"c{a}h{b}": f"{a}h{b}" for a, b in product("xy", "xy")},
}


class SiteSize(NamedTuple):
    listed: float
    repeated: float


class GroupRows(NamedTuple):
    title: str
    grouping: Grouping
    rows: Fetched


@dataclass(frozen=True)
class BatchSums:
    experiment_nos: list[int]
    series: list[SeriesColumn]
    site_size: SiteSize | None
    arms: Sequence[Fetched] = ()
    """Rows of power_sums.sql."""
    site: Sequence[Fetched] = ()
    """Rows of site_sums.sql."""
    groups: Sequence[GroupRows] = ()
    caps: pd.DataFrame | None = None
    error: str | None = None
    """Why there are no rows."""
    group_error: str | None = None
    blocks: Sequence[Fetched] = ()
    """For experiments with clusters, `arms` by block. Likewise `groups`, below."""
    group_blocks: Sequence[GroupRows] = ()


class WideRows:
    """Fetched numbers. NULL is 0, and so is a sum that was not taken.

    Where no calendar sums were taken, the units' own totals are the calendar's.
    """

    def __init__(self, parts: Sequence[Fetched], series: list[SeriesColumn]) -> None:
        self._series = series
        self._parts = [
            (
                {name: place for place, name in enumerate(names)},
                # The last column stands in for those that are missing.
                np.pad(np.array(rows, float).reshape(-1, len(names)), [(0, 0), (0, 1)]),
            )
            for names, rows in parts
        ]
        for _, rows in self._parts:
            np.nan_to_num(rows, copy=False)

    def key(self, *names: str) -> np.ndarray:
        parts = [rows[:, [places[name] for name in names]] for places, rows in self._parts]
        return np.concatenate(parts).astype(np.int64)

    def has(self, name: str) -> bool:
        return f"{self._series[0].name}_{name}" in self._parts[0][0]

    def __getitem__(self, name: str) -> Floats:
        """A column for each series."""
        parts = []
        for places, rows in self._parts:
            ending = name if f"{self._series[0].name}_cx" in places else _AS_OWN.get(name, name)
            columns = [name if name == "n" else f"{each.name}_{ending}" for each in self._series]
            parts.append(rows[:, [places.get(column, -1) for column in columns]])
        return np.concatenate(parts)

    def over_calendar(self, name: str) -> Floats:
        if name == "n":
            return self["present" if self.has("present") else "n"]
        return self[f"c{name}"]


def combine(batches: list[BatchSums], units: pd.DataFrame) -> list[pd.DataFrame]:
    """The `sums`, `series` and `groups` of `Totals`."""
    sums, series, groups = [], [], []
    for batch in batches:
        arms = WideRows(batch.arms or [_only_counts(batch, units)], batch.series)
        sums.append(_sums(arms, batch))
        series.append(_series(arms, batch))
        groups += [_groups(each, batch) for each in batch.groups]
    # A metric's epsilons may be in several batches, each with the same sums by group.
    by_group = as_frame(groups, GROUPS | {"epsilon": float})
    first = by_group["epsilon"] == by_group.groupby("metric")["epsilon"].transform("min")
    keys = list(GROUPS)[:6]
    by_group = by_group[first].drop(columns="epsilon").groupby(keys, as_index=False).sum()
    return [as_frame(sums, SUMS), as_frame(series, SERIES), by_group]


def _only_counts(batch: BatchSums, units: pd.DataFrame) -> Fetched:
    """What a metric whose SQL failed still has."""
    analysed = units[units["experiment_no"].isin(batch.experiment_nos) & units["arm"].ge(0)]
    rows = [(*row, 1, 1) for row in analysed[[*ARM, "n"]].to_numpy()]
    return Fetched([*ARM, "n", "counted", "listed"], rows)


def _sums(arms: WideRows, batch: BatchSums) -> Columns:
    keys, group = np.unique(arms.key(*ARM), axis=0, return_inverse=True)
    counted = arms.key("counted")

    def total(values: Floats) -> Floats:
        return _added(values, group.ravel(), len(keys))

    sums = {name: total(arms[name] * counted) for name in SUM_NAMES}
    sums |= {f"calendar_{name}": total(arms.over_calendar(name)) for name in SUM_NAMES}
    sums |= {f"history_{name}": total(arms[f"h{name}"] * counted) for name in SUM_NAMES}
    sums["history_n"] = sums["n"]
    pairs = {("", "c"): CROSS_NAMES, ("", "h"): OWN_HISTORY, ("c", "h"): CALENDAR_HISTORY}
    for (first, second), names in pairs.items():
        for name, (a, b) in zip(names, product("xy", "xy"), strict=True):
            one, other = first + a, second + b
            products, *parts = (total(arms[each] * counted) for each in (one + other, one, other))
            sums[name] = products - parts[0] * parts[1] / np.maximum(sums["n"], 1)
    for name in ("ones", "fractional", "y_over_x", "log_rows", "log_rows_squared"):
        sums[name] = total(arms[name.replace("_", "")] * counted)
    sums["largest"] = np.zeros_like(sums["n"])
    np.maximum.at(sums["largest"], group.ravel(), arms["largest"] * counted)
    return as_long(dict(zip(ARM, keys.T, strict=True)), sums, batch)


def _groups(found: GroupRows, batch: BatchSums) -> Columns:
    rows, grouping = WideRows([found.rows], batch.series), found.grouping
    keys: Columns = dict(zip(ARM, rows.key(*ARM).T, strict=True))
    numbers = rows.key("experiment_no", f"{grouping.column}_group").tolist()
    keys["group_name"] = np.array([grouping.of(no).name(group) for no, group in numbers], object)
    keys["attribute"] = np.full(len(numbers), found.title, object)
    sums = {name: rows[column] * rows.key("counted") for name, column in GROUP_SUMS.items()}
    return as_long(keys, sums, batch)


def _series(arms: WideRows, batch: BatchSums) -> Columns:
    numbers = np.array(sorted(batch.experiment_nos))
    shape = len(numbers), len(batch.series)

    def total(rows: WideRows, values: Floats) -> Floats:
        return _added(values, np.searchsorted(numbers, rows.key("experiment_no")[:, 0]), shape[0])

    size = batch.site_size or SiteSize(np.nan, np.nan)
    settings = [each.metric.settings for each in batch.series]
    faulty, negative, *scale = (
        total(arms, arms[name] * arms.key("counted")) for name in ("faulty", *REFUND_NAMES)
    )
    found: Columns = {"zeroed": zeroed(settings, negative, *scale), "invalid": faulty - negative}
    found["negative"] = negative - found["zeroed"]
    site = WideRows(batch.site, batch.series) if batch.site else None

    def of_ids(name: str, listed: bool) -> Floats:
        if not site:
            return np.full(shape, np.nan)
        return total(site, site[name] * (site.key("listed") == listed))

    for name in SITE_NAMES:
        # An analysed unit that `units` lacks is part of the site all the same.
        unlisted = total(arms, arms.over_calendar(name) * (1 - arms.key("listed")))
        column = "present" if name == "n" and arms.has("present") else name
        found[f"site_{name}"] = unlisted + (size.listed if column == "n" else of_ids(column, True))
    for units, ending in ((arms["n"], ""), (arms.over_calendar("active"), "_active")):
        found[f"enrolled{ending}"] = total(arms, units)
        found[f"unlisted{ending}"] = total(arms, units * (1 - arms.key("listed")))
    found["unlisted_active_ids"] = of_ids("active", False)
    found["active_ids"] = of_ids("active", True) + found["unlisted_active_ids"]
    found["site_faulty"] -= zeroed(settings, *(found[f"site_{name}"] for name in REFUND_NAMES))
    caps = np.nan if batch.caps is None else batch.caps.loc[numbers].to_numpy()
    shared = {
        "cap": caps,
        "error": np.array(batch.error, object),
        "group_error": np.array(batch.group_error, object),
        **size._asdict(),
    }
    found |= {name: np.broadcast_to(value, shape) for name, value in shared.items()}
    return as_long({"experiment_no": numbers}, found, batch)


def _added(values: Floats, group: np.ndarray, groups: int) -> Floats:
    totals = np.zeros((groups, values.shape[1]))
    np.add.at(totals, group, values)
    return totals


def as_long(keys: Columns, values: Columns, batch: BatchSums) -> Columns:
    """A row for each row and series."""
    count = len(keys["experiment_no"])
    return {
        **{name: np.repeat(key, len(batch.series)) for name, key in keys.items()},
        **{name: value.ravel() for name, value in values.items()},
        "metric": np.tile(np.array([each.metric.title for each in batch.series], object), count),
        "epsilon": np.tile([each.epsilon for each in batch.series], count),
    }


def as_frame(tables: list[Columns], types: dict[str, type]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            name: pd.Series(np.concatenate([t[name] for t in tables] or [np.empty(0)]), dtype=kind)
            for name, kind in types.items()
        }
    )
