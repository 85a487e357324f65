"""Decodes the wide rows that the SQL returns into the long tables of `Totals`.

It works on arrays: with a view for each window and group of metrics, frames would cost more than
the SQL does.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ineq_core.stats.sums import SUM_NAMES
from ineq_core.warehouse.engine import Fetched
from ineq_core.warehouse.packing import Field
from ineq_core.warehouse.unit_values import View

Columns = dict[str, np.ndarray]

_ARM = ["experiment_no", "stratum", "arm"]
_SITE = ["n", "active", "x", "y", "faulty"]
_SERIES_KEY: dict[str, type] = {"experiment_no": int, "metric": str, "epsilon": float}
_SERIES_NUMBERS = ["negative", "invalid", "cap", "listed", "repeated"]
_UNITS: dict[str, type] = dict.fromkeys([*_ARM, "n", "moved"], int)
_SUMS = _SERIES_KEY | {"stratum": int, "arm": int} | dict.fromkeys(SUM_NAMES, float)
_SERIES = (
    _SERIES_KEY
    | dict.fromkeys([*_SERIES_NUMBERS, *(f"site_{name}" for name in _SITE)], float)
    | {"error": object}
)


@dataclass(frozen=True)
class ViewSums:
    view: View
    arms: list[Columns]
    """Rows of power_sums.sql."""
    site: Columns | None
    """Rows of site_sums.sql."""
    error: str | None = None
    """If set, the rows hold only counts."""


def columns_of(fetched: Fetched) -> Columns:
    columns = zip(*fetched.rows, strict=True) if fetched.rows else [()] * len(fetched.names)
    # A word can be wider than NumPy's whole numbers.
    return {
        name: np.array(column, object if name == "bits" else None)
        for name, column in zip(fetched.names, columns, strict=True)
    }


def site_of_view(rows: Columns, v: int) -> Columns:
    """One view's columns of site_sums.sql, for the units that it lists."""
    prefix = f"v{v}_"
    own = {name.removeprefix(prefix): rows[name] for name in rows if name.startswith(prefix)}
    return _where(own | {"n": rows["n"]}, own["listed"].astype(bool))


def combine(
    views: list[ViewSums], fields: dict[int, Field]
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """The `units`, `sums` and `series` of `Totals`."""
    units, sums, series = [], [], []
    counted: set[int] = set()
    for each in views:
        found = [rows for rows in each.arms if len(rows["n"])]
        if not found:
            continue
        rows = _placed(
            {name: np.concatenate([t[name] for t in found]) for name in found[0]}, fields
        )
        # Every view of an experiment counts the same units.
        new = [
            experiment_no
            for experiment_no in each.view.experiment_nos
            if experiment_no not in counted
        ]
        units.append(
            _summed(_where(rows, np.isin(rows["experiment_no"], new)), _ARM, ["n", "moved"])
        )
        counted.update(new)
        analysed = _where(rows, rows["arm"] >= 0)
        analysed |= _by_series(analysed, each.view)
        sums.append(_long(_summed(analysed, _ARM, SUM_NAMES), each.view))
        series.append(_series(analysed, each))
    return _frame(units, _UNITS), _frame(sums, _SUMS), _frame(series, _SERIES)


def _frame(tables: list[Columns], types: dict[str, type]) -> pd.DataFrame:
    def column(name: str) -> np.ndarray | pd.Series:
        values = np.concatenate([table[name] for table in tables] or [np.empty(0)])
        kind = types[name]
        return values.astype(kind) if kind in (int, float) else pd.Series(values, dtype=kind)

    return pd.DataFrame({name: column(name) for name in types}, copy=False)


def _where(rows: Columns, kept: np.ndarray) -> Columns:
    return {name: column[kept] for name, column in rows.items()}


def _summed(rows: Columns, keys: list[str], names: list[str]) -> Columns:
    groups, group_of = np.unique([rows[key] for key in keys], axis=1, return_inverse=True)
    table = dict(zip(keys, groups, strict=True))
    for name in names:
        table[name] = np.zeros((groups.shape[1], *rows[name].shape[1:]), rows[name].dtype)
        np.add.at(table[name], group_of.ravel(), rows[name])
    return table


def _placed(rows: Columns, fields: dict[int, Field]) -> Columns:
    codes = zip(rows["experiment_no"].tolist(), rows["bits"].tolist(), strict=True)
    places = [fields[experiment_no].place(bits) for experiment_no, bits in codes]
    rows = _where(rows, np.array([place is not None for place in places]))
    stratum, arm, moved = np.array([place for place in places if place], int).reshape(-1, 3).T
    return rows | {"stratum": stratum, "arm": arm, "moved": moved * rows["n"]}


def _by_series(rows: Columns, view: View) -> Columns:
    """The sums and the counts of faulty units, each with a column for each series."""
    positions = np.array([position for position, _ in view.series])
    absent = np.zeros(len(rows["n"]))
    table = {
        name: np.nan_to_num(
            np.array([rows.get(f"{name}_{s}", absent) for s in range(len(positions))], float).T
        )
        for name in SUM_NAMES[1:]
    }
    faults = rows["faults"].astype(np.int64)[:, None] >> 2 * positions & 3
    n = np.broadcast_to(rows["n"].astype(float)[:, None], faults.shape)
    counts = {"negative": faults == 1, "invalid": faults == 2, "faulty": faults > 0}
    return table | {"n": n} | {name: n * counted for name, counted in counts.items()}


def _long(rows: Columns, view: View) -> Columns:
    """A row for each row and series."""
    count = len(rows["experiment_no"])
    titles = np.array([view.columns[position].title for position, _ in view.series], object)
    return {
        name: column.ravel() if column.ndim > 1 else np.repeat(column, len(titles))
        for name, column in rows.items()
    } | {
        "metric": np.tile(titles, count),
        "epsilon": np.tile([epsilon for _, epsilon in view.series], count),
    }


def _series(analysed: Columns, each: ViewSums) -> Columns:
    view, site = each.view, each.site
    # An analysed unit that `units` lacks is part of the site all the same.
    unlisted = ~analysed["listed"].astype(bool)[:, None]
    outside = {f"site_{name}": analysed[name] * unlisted for name in _SITE}
    series = _summed(analysed | outside, ["experiment_no"], ["negative", "invalid", *outside])
    listed = _by_series(site, view) if site else None
    for name in _SITE:
        series[f"site_{name}"] += listed[name].sum(axis=0) if listed else np.nan
    shared = {
        "cap": np.array([view.caps[position] for position, _ in view.series], float),
        "listed": site["n"].sum() if site else np.nan,
        "repeated": site["repeated"].sum() if site else np.nan,
        "error": np.array(each.error, object),
    }
    shape = series["negative"].shape
    return _long(series | {n: np.broadcast_to(value, shape) for n, value in shared.items()}, view)
