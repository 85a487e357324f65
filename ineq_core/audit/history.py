"""Adjusts an audit's sums for its units' history, unless the arms differed before the start."""

import numpy as np
import pandas as pd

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
    each = tests.groupby(_SERIES)["arm"].transform("size")
    count = pd.Series(np.where(each == 2, 0.5, 1.0)).groupby(tests["experiment_no"]).sum()
    worst = tests.sort_values("p_value", kind="stable").groupby("experiment_no").first()
    return worst[["metric"]].assign(p_value=(worst["p_value"] * count).clip(upper=1))


def unbalanced(totals: Totals, thresholds: Thresholds) -> pd.Index:
    """The experiments whose results stay unadjusted."""
    balance = prior_balance(totals)
    return balance.index[balance["p_value"] < thresholds.prior_balance_p]


def adjusted_sums(totals: Totals, thresholds: Thresholds) -> pd.DataFrame | None:
    """`totals.sums` with the history taken out. None if that changes nothing."""
    sums = _with_history(totals.sums)
    sums = sums[~sums["experiment_no"].isin(unbalanced(totals, thresholds))]
    if sums.empty:
        return None
    history, fits, adjusted = _history(sums), [], totals.sums.copy()
    for naming, names in (("{}", OWN_HISTORY), ("calendar_{}", CALENDAR_HISTORY)):
        values, cross = PowerSums.from_columns(sums, naming), CrossSums.from_columns(sums, names)
        fits.append((cross, history.slopes(values, cross)))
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
