"""Decodes the wide rows that the SQL returns into the long tables of `Totals`."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ineq_core.stats.sums import SUM_NAMES
from ineq_core.warehouse.packing import Field
from ineq_core.warehouse.unit_values import View

_ARM = ["audit", "stratum", "arm"]
_SERIES = ["audit", "metric", "epsilon"]
_SITE = ["n", "active", "x", "y", "faulty"]
_UNITS: dict[str, type] = dict.fromkeys([*_ARM, "n", "moved"], int)
_SUMS = {"audit": int, "metric": str, "epsilon": float, "stratum": int, "arm": int}
_SERIES_NUMBERS = [
    "negative",
    "invalid",
    "cap",
    "listed",
    "repeated",
    *(f"site_{n}" for n in _SITE),
]


@dataclass(frozen=True)
class ViewSums:
    view: View
    arms: list[pd.DataFrame]
    """Rows of power_sums.sql."""
    site: pd.DataFrame | None
    """Rows of site_sums.sql."""
    error: str | None = None
    """If set, the rows hold only counts."""


def site_of_view(rows: pd.DataFrame, v: int) -> pd.DataFrame:
    """One view's columns of site_sums.sql, for the units that it lists."""
    own = rows.filter(regex=f"^(n$|v{v}_)").rename(columns=lambda name: name.removeprefix(f"v{v}_"))
    return own[own["listed"].astype(bool)]


def combine(
    views: list[ViewSums], fields: dict[int, Field]
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """The `units`, `sums` and `series` of `Totals`."""
    units, sums, series = [], [], []
    for each in views:
        found = [rows for rows in each.arms if len(rows)]
        if not found:
            continue
        rows = _placed(pd.concat(found, ignore_index=True), fields)
        units.append(rows.groupby(_ARM, as_index=False)[["n", "moved"]].sum())
        analysed = _long(rows[rows["arm"] >= 0], each.view, [*_ARM, "listed"])
        sums.append(analysed.groupby(list(_SUMS), as_index=False)[SUM_NAMES].sum())
        series.append(_series(analysed, each))
    return (
        # Every view of an experiment counts the same units.
        _stacked(units, _UNITS).drop_duplicates(_ARM, ignore_index=True),
        _stacked(sums, _SUMS | dict.fromkeys(SUM_NAMES, float)),
        _stacked(
            series,
            {name: _SUMS[name] for name in _SERIES}
            | dict.fromkeys(_SERIES_NUMBERS, float)
            | {"error": object},
        ),
    )


def _stacked(tables: list[pd.DataFrame], types: dict[str, type]) -> pd.DataFrame:
    table = pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()
    return table.reindex(columns=list(types)).astype(types)


def _placed(rows: pd.DataFrame, fields: dict[int, Field]) -> pd.DataFrame:
    codes = zip(rows["audit"].tolist(), rows["bits"].tolist(), strict=True)
    places = [fields[audit].place(bits) for audit, bits in codes]
    rows = rows[[place is not None for place in places]].reset_index(drop=True)
    stratum, arm, moved = np.array([place for place in places if place], int).reshape(-1, 3).T
    decoded = pd.DataFrame({"stratum": stratum, "arm": arm, "moved": moved * rows["n"]})
    return pd.concat([rows, decoded], axis=1)


def _long(rows: pd.DataFrame, view: View, keys: list[str]) -> pd.DataFrame:
    """A row for each row and series, with the sums and the counts of faulty units."""
    positions, epsilons = (np.array(column) for column in zip(*view.series, strict=True))
    titles = np.array([column.title for column in view.columns], dtype=object)
    table = {name: np.repeat(rows[name].to_numpy(), len(positions)) for name in [*keys, "n"]}
    table["metric"] = np.tile(titles[positions], len(rows))
    table["epsilon"] = np.tile(epsilons, len(rows))
    for name in SUM_NAMES[1:]:
        wide = rows.reindex(columns=[f"{name}_{number}" for number in range(len(positions))])
        table[name] = np.nan_to_num(wide.to_numpy(float).ravel())
    faults = (rows["faults"].to_numpy(np.int64)[:, None] >> 2 * positions & 3).ravel()
    table["negative"], table["invalid"] = table["n"] * (faults == 1), table["n"] * (faults == 2)
    table["faulty"] = table["n"] * (faults > 0)
    return pd.DataFrame(table)


def _series(analysed: pd.DataFrame, each: ViewSums) -> pd.DataFrame:
    view = each.view
    series = analysed.groupby(_SERIES)[["negative", "invalid"]].sum()
    if each.site is not None:
        # An analysed unit that `units` lacks is part of the site all the same.
        unlisted = analysed[~analysed["listed"].astype(bool)].groupby(_SERIES)[_SITE].sum()
        listed = _long(each.site, view, []).groupby(_SERIES[1:])[_SITE].sum()
        site = unlisted.reindex(series.index, fill_value=0) + listed.reindex(
            series.index.droplevel("audit"), fill_value=0
        ).to_numpy(float)
        series = series.join(site.add_prefix("site_")).assign(
            listed=each.site["n"].sum(), repeated=each.site["repeated"].sum()
        )
    series = series.reset_index()
    caps = {column.title: cap for column, cap in zip(view.columns, view.caps, strict=True)}
    return series.assign(cap=series["metric"].map(caps), error=each.error)
