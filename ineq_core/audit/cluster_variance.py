"""Takes the variances of an audit over clusters, for the experiments that have them."""

from itertools import product

import numpy as np
import pandas as pd

from ineq_core.audit.clusters import cells_of, differences, freedom_of, paired
from ineq_core.audit.comparisons import COMPARISON, scopes
from ineq_core.audit.totals import ARM, CALENDAR_HISTORY, OWN_HISTORY, Totals
from ineq_core.stats.clusters import MIN_CLUSTERS, t_95, tail_by_t
from ineq_core.stats.contrast import Z_95
from ineq_core.stats.sums import CROSS_NAMES

_SERIES = ["experiment_no", "metric", "epsilon"]
_CELL = [*_SERIES, "stratum", "arm"]
_GROUP = ["experiment_no", "metric", "attribute", "group_name"]
_CROSSED = {
    ("", "calendar_"): CROSS_NAMES,
    ("", "history_"): OWN_HISTORY,
    ("calendar_", "history_"): CALENDAR_HISTORY,
}


def cluster_sums(totals: Totals) -> pd.DataFrame:
    """`totals.sums`, with the products of the blocks' residuals in place of the units'."""
    blocks = totals.blocks
    if blocks.empty:
        return totals.sums
    moments = {}
    residuals: dict[str, np.ndarray] = {}
    for pair, n in (("", "n"), ("calendar_", "calendar_n"), ("history_", "n")):
        cells, within = cells_of(blocks, _CELL, n)
        values = {part: blocks[pair + part].to_numpy() for part in "xy"}
        residuals |= {pair + part: within.residuals(each) for part, each in values.items()}
        for a, b in ("xx", "yy", "xy"):
            of_means = within.total(values[a]) * within.total(values[b]) / cells["n"].clip(lower=1)
            moments[pair + a + b] = of_means + within.total(
                residuals[pair + a] * residuals[pair + b]
            )
    for (first, second), names in _CROSSED.items():
        for name, (a, b) in zip(names, product("xy", "xy"), strict=True):
            moments[name] = within.total(residuals[first + a] * residuals[second + b])
    found = totals.sums[_CELL].merge(cells[_CELL].assign(**moments), how="left")
    sums = totals.sums.copy()
    sums.update(found[list(moments)].set_axis(sums.index))
    return sums


def by_students_t(rows: pd.DataFrame, totals: Totals) -> pd.DataFrame:
    """Impacts with their degrees of `freedom`. Those of clusters get tests and intervals by t."""
    rows = rows.assign(freedom=np.inf)
    if totals.blocks.empty:
        return rows
    keys = [*COMPARISON, "metric", "epsilon"]
    pairs = paired(cells_of(totals.blocks, _CELL)[0], _SERIES).merge(scopes(totals.designs))
    found = rows[keys].join(_sizes(pairs, keys), keys)
    clustered = rows["experiment_no"].isin(totals.blocks["experiment_no"])
    fewest = found["fewest_clusters"].fillna(0)
    too_few = fewest[clustered & (fewest < MIN_CLUSTERS)].map(
        f"Too few clusters: each arm needs {MIN_CLUSTERS:,}, and one has {{:.0f}} "
        "to compare.".format
    )
    rows["obstacle"] = rows["obstacle"].where(rows["obstacle"].notna(), too_few)
    rows["sitewide_obstacle"] = rows["obstacle"].fillna(rows["sitewide_obstacle"])
    rows["freedom"] = found["freedom"].fillna(np.inf)
    clustered = found["freedom"].notna()
    rows.loc[clustered] = with_t(rows[clustered])
    return rows


def with_t(rows: pd.DataFrame) -> pd.DataFrame:
    """Impacts with the tests and intervals of their degrees of `freedom`."""
    some = rows.copy()
    freedom, t = some["freedom"].to_numpy(), t_95(some["freedom"].to_numpy())
    for prefix in ("", "sitewide_"):
        delta, margin = some[f"{prefix}delta"], t * some[f"{prefix}std_error"]
        some[f"{prefix}ci_low"], some[f"{prefix}ci_high"] = delta - margin, delta + margin
    with np.errstate(all="ignore"):
        # Over few clusters a ratio's error is skewed, and that of its logarithm much less.
        stretch = np.exp((some["lift_ci_high"] - some["lift"]) / (1 + some["lift"]))
    _widen(some, "lift", "lift_", stretch.fillna(1), t)
    _widen(
        some, "net_lift", "net_lift_", (1 + some["net_lift_ci_high"]) / (1 + some["net_lift"]), t
    )
    for name in ("p_value", "sitewide_p_value", "lift_p_value", "net_lift_p_value"):
        some[name] = 2 * tail_by_t(some[name].to_numpy(float) / 2, freedom)
    some["p_beyond_level"] = tail_by_t(some["p_beyond_level"].to_numpy(float), freedom)
    return some


def _widen(rows: pd.DataFrame, lift: str, prefix: str, stretch: pd.Series, t: np.ndarray) -> None:
    """`stretch` is the factor from the ratio to either end of its normal interval."""
    ratio, stretch = 1 + rows[lift], stretch ** (t / Z_95)
    rows[f"{prefix}ci_low"], rows[f"{prefix}ci_high"] = ratio / stretch - 1, ratio * stretch - 1


def _sizes(pairs: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    grouped = pairs.groupby(keys)
    fewest = grouped[["blocks", "blocks_c"]].sum().min(axis=1)
    freedom = freedom_of(pairs, grouped.ngroup().to_numpy())
    return pd.DataFrame({"fewest_clusters": fewest, "freedom": freedom})


class GroupClusters:
    """What clusters change in the tests of groups. `rows` has one for each group and treatment."""

    def __init__(self, rows: pd.DataFrame, totals: Totals) -> None:
        self._keys = rows[[*_GROUP, "arm"]]
        found, block = totals.group_blocks, [*ARM, "metric", "attribute", "block"]
        whole = found.groupby(block, as_index=False).agg(whole_n=("n", "sum"), whole_x=("x", "sum"))
        own = found[_GROUP].drop_duplicates().merge(whole).merge(found, how="left").fillna(0)
        rest_n = own["whole_n"] - own["n"]
        self._own = own
        self._cells = [
            self._cells_of(blocks)
            for blocks in (own, own.assign(n=rest_n, x=(own["whole_x"] - own["x"]) * (rest_n > 0)))
        ]

    @staticmethod
    def _cells_of(blocks: pd.DataFrame) -> pd.DataFrame:
        cells, within = cells_of(blocks, [*_GROUP, "stratum", "arm"])
        x = blocks["x"].to_numpy()
        return cells.assign(xx=within.spread(x) + within.total(x) ** 2 / cells["n"].clip(lower=1))

    def with_spreads(
        self, own: pd.DataFrame, rest: pd.DataFrame, strata: pd.Series
    ) -> list[pd.DataFrame]:
        """The groups' and the rests' sums, with `xx` over clusters. One cluster has none, so a
        stratum where an arm has no more is left out."""
        if self._own.empty:
            return [own, rest]
        keys = self._keys.loc[strata.index].assign(stratum=strata.to_numpy())
        parts = []
        for sums, cells in zip((own.copy(), rest.copy()), self._cells, strict=True):
            for side, wanted in (("control", keys.assign(arm=0)), ("treatment", keys)):
                found = wanted.merge(cells, how="left")
                sums[side, "xx"] = np.where(found["xx"].isna(), sums[side, "xx"], found["xx"])
                sums[side, "n"] = np.where(found["blocks"] < 2, 0, sums[side, "n"])
            parts.append(sums)
        return parts

    def by_students_t(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Adds `fewest_clusters`, and takes the tests and intervals by t."""
        rows = rows.assign(fewest_clusters=np.nan)
        clustered = rows["experiment_no"].isin(self._own["experiment_no"])
        if not clustered.any():
            return rows
        keys, some = list(self._keys), rows[clustered].copy()
        own, rest = (some[keys].join(_sizes(paired(c, _GROUP), keys), keys) for c in self._cells)
        some["fewest_clusters"] = np.minimum(own["fewest_clusters"], rest["fewest_clusters"])
        some["fewest_clusters"] = some["fewest_clusters"].fillna(0)
        freedom = np.minimum(own["freedom"], rest["freedom"]).to_numpy()
        some["p_value"] = tail_by_t(some["p_value"].to_numpy(), freedom)
        some["gap_error"] *= t_95(freedom) / Z_95
        _widen(some, "lift", "", (1 + some["ci_high"]) / (1 + some["lift"]), t_95(freedom))
        shares = self._own.assign(members=self._own["n"], n=self._own["whole_n"])
        splits = differences(shares, _GROUP, "members").set_index(keys)
        some["split_p"] = some[keys].join(splits, keys)["p_value"].fillna(1)
        rows.loc[clustered] = some
        return rows
