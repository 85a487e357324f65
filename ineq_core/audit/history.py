"""Adjusts an audit's sums for its units' history, unless the arms differed before the start."""

import numpy as np
import pandas as pd

from ineq_core.audit.clusters import differences
from ineq_core.audit.totals import CALENDAR_HISTORY, OWN_HISTORY, Totals
from ineq_core.config import Thresholds
from ineq_core.stats.history import History
from ineq_core.stats.sums import CROSS_NAMES, CrossSums, PowerSums

_SERIES = ["experiment_no", "metric", "epsilon"]


def prior_balance(totals: Totals) -> pd.DataFrame:
    """By experiment_no, for those with any history: the corrected p_value, and the worst metric."""
    sums = _with_history(totals.sums)
    arms = sums.groupby([*_SERIES, "arm"])
    tests = arms.size().reset_index()
    tests["p_value"] = _history(sums).imbalance(arms.ngroup().to_numpy())
    # Two arms are each other's others, and so make one test.
    tests["count"] = np.where(tests.groupby(_SERIES)["arm"].transform("size") == 2, 0.5, 1.0)
    if len(blocks := totals.blocks.merge(tests[_SERIES].drop_duplicates())):
        over_clusters = differences(blocks, _SERIES, "history_y").assign(count=1.0)
        over_units = tests[~tests["experiment_no"].isin(blocks["experiment_no"])]
        tests = pd.concat([over_units, over_clusters], ignore_index=True)
    count = tests.groupby("experiment_no")["count"].sum()
    worst = tests.sort_values("p_value", kind="stable").groupby("experiment_no").first()
    return worst[["metric"]].assign(p_value=(worst["p_value"] * count).clip(upper=1))


def unbalanced(totals: Totals, thresholds: Thresholds) -> pd.Index:
    """The experiments whose results stay unadjusted."""
    balance = prior_balance(totals)
    return balance.index[balance["p_value"] < thresholds.prior_balance_p]


def adjusted_sums(
    totals: Totals, plain: pd.DataFrame, thresholds: Thresholds
) -> pd.DataFrame | None:
    """`plain` with the history taken out. None if that changes nothing.

    It is `totals.sums`, with moments over clusters where there are any. The slopes are those of the
    units all the same: a few clusters would fit their own noise.
    """
    sums = _with_history(plain)
    sums = sums[~sums["experiment_no"].isin(unbalanced(totals, thresholds))]
    if sums.empty:
        return None
    units = totals.sums.loc[sums.index]
    history, of_units, fits, adjusted = _history(sums), _history(units), [], plain.copy()
    for naming, names in (("{}", OWN_HISTORY), ("calendar_{}", CALENDAR_HISTORY)):
        values, cross = PowerSums.from_columns(sums, naming), CrossSums.from_columns(sums, names)
        own = PowerSums.from_columns(units, naming), CrossSums.from_columns(units, names)
        fits.append((cross, of_units.slopes(*own)))
        for name, column in vars(history.adjusted(values, *fits[-1])).items():
            adjusted.loc[sums.index, naming.format(name)] = column
    between = history.left_over(CrossSums.from_columns(sums, CROSS_NAMES).matrix, *fits)
    adjusted.loc[sums.index, CROSS_NAMES] = between.reshape(-1, 4)
    return adjusted


def _with_history(sums: pd.DataFrame) -> pd.DataFrame:
    return sums[sums.groupby(_SERIES)["history_active"].transform("sum") > 0]


def _history(sums: pd.DataFrame) -> History:
    stratum, series = (
        sums.groupby(keys).ngroup().to_numpy() for keys in ([*_SERIES, "stratum"], _SERIES)
    )
    return History(PowerSums.from_columns(sums, "history_{}"), stratum, series)
