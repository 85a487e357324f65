"""Experiments that randomised clusters: what their log holds, and tests over their blocks."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtr

from ineq_core.audit.strata import ClusterCount, Design, EntryBalance
from ineq_core.audit.totals import ARM
from ineq_core.config import Thresholds
from ineq_core.errors import counted, listing
from ineq_core.stats.clusters import Blocks, joint_freedom

_MOST_ASTRAY = 0.1


class ClusterEnrolment(NamedTuple):
    clusters: pd.DataFrame
    """The rows of enrolment.sql, with clusters for units."""
    blocks: pd.DataFrame
    """Those of clusters/enrolment.sql."""


def with_clusters(
    designs: list[Design], found: ClusterEnrolment | None, thresholds: Thresholds
) -> list[Design]:
    """The designs with their counts of clusters, and with entry days compared over those."""
    completed = list(designs)
    if found is None:
        return completed
    counts = found.clusters.groupby(ARM, as_index=False)[["n", "moved"]].sum()
    for number, arms in counts.groupby("experiment_no").indices.items():
        design, rows = designs[number], found.blocks[found.blocks["experiment_no"].eq(number)]
        update = {
            "clusters": [ClusterCount(*row[1:]) for row in counts.to_numpy()[arms].tolist()],
            "balance": design.balance and _balance(design, rows, thresholds),
        }
        segments = pd.Series([stratum.segment for stratum in design.strata])
        astray = rows["stratum"].map(segments) != rows["logged_stratum"].map(segments)
        if (share := rows["n"][astray].sum() / max(design.units, 1)) > _MOST_ASTRAY:
            problem = (
                f"{share:.0%} of its units are logged in another segment than their cluster's "
                "first. Log the cluster's segment, and list a trait of units under `attributes`."
            )
            update["experiment"] = design.experiment.model_copy(update={"problem": problem})
        completed[number] = design.model_copy(update=update)
    return completed


def _balance(design: Design, rows: pd.DataFrame, thresholds: Thresholds) -> EntryBalance:
    day = (pd.to_datetime(rows["entry_day"]) - pd.Timestamp(design.experiment.start)).dt.days + 1
    blocks = rows.assign(days=day * rows["n"]).groupby([*ARM, "block"])[["n", "days"]].sum()
    tests = differences(blocks.reset_index(), ["experiment_no"], "days")["p_value"]
    p_value = min([1.0, *(tests * len(tests))])
    if p_value >= thresholds.entry_balance_p:
        return EntryBalance(p_value, None)
    arms = blocks.groupby("arm").sum()
    means = (arms["days"] / arms["n"]).to_dict()
    variants = design.experiment.variants
    days = listing((f"{variants[arm]} {mean:.1f}" for arm, mean in means.items()), limit=12)
    return EntryBalance(p_value, f"The arms entered on different days (mean day: {days}).")


def crossed_clusters(
    design: Design, units: int, share_of_units: float, thresholds: Thresholds
) -> tuple[float, str]:
    """The crossovers check. One cluster can hold much of an arm, so the larger share counts."""
    crossed = sum(each.n for each in design.clusters if each.arm < 0)
    share = crossed / (crossed + design.analysed_clusters)
    detail = (
        f"Left out for being in two variants: {counted(crossed, 'cluster')} ({share:.1%}) and "
        f"{counted(units, 'unit')} in all ({share_of_units:.1%})."
    )
    if share > thresholds.crossovers_blocking:
        detail += " If each unit was randomised by itself, leave cluster_id NULL."
    return max(share, share_of_units), detail


def cells_of(blocks: pd.DataFrame, keys: list[str], n: str = "n") -> tuple[pd.DataFrame, Blocks]:
    """The distinct keys with their units, blocks and degrees of freedom, and the blocks in them."""
    grouped = blocks.groupby(keys)
    within = Blocks(grouped.ngroup().to_numpy(), blocks[n].to_numpy(float))
    cells = grouped.size().reset_index()[keys]
    return cells.assign(
        n=within.total(within.n), blocks=within.count, freedom=within.freedom
    ), within


def paired(cells: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """Each treatment's cells beside control's, whose columns end in _c, where both can vary."""
    cells = cells[cells["blocks"] >= 2]
    control = cells[cells["arm"].eq(0)].drop(columns="arm")
    return cells[cells["arm"].gt(0)].merge(control, on=[*by, "stratum"], suffixes=("", "_c"))


def freedom_of(pairs: pd.DataFrame, group: np.ndarray) -> np.ndarray:
    """The degrees of freedom of each group of `paired` cells."""
    n, freedom = (pairs[[name, f"{name}_c"]].to_numpy(float) for name in ("n", "freedom"))
    weight = n.sum(axis=1, keepdims=True) ** 2 / n
    return joint_freedom(group.repeat(2), weight.ravel(), freedom.ravel())


def differences(blocks: pd.DataFrame, by: list[str], totals: str) -> pd.DataFrame:
    """`by`, arm, p_value: whether a treatment's units have another mean than control's."""
    cells, within = cells_of(blocks, [*by, "stratum", "arm"])
    values = blocks[totals].to_numpy(float)
    pairs = paired(cells.assign(x=within.total(values), spread=within.spread(values)), by)
    tests = pairs.groupby([*by, "arm"])
    test, n = tests.ngroup().to_numpy(), pairs["n"] + pairs["n_c"]
    means = pairs["x"] / pairs["n"], pairs["x_c"] / pairs["n_c"]
    own = pairs["spread"] / pairs["n"] ** 2 + pairs["spread_c"] / pairs["n_c"] ** 2
    pooled = (pairs["spread"] + pairs["spread_c"]) / (pairs["n"] * pairs["n_c"])
    # Equal values leave rounding noise, which is neither a difference nor variance.
    rounding = 1e-18 * (means[0] + means[1]) ** 2 + 1e-300
    variance = np.max([np.bincount(test, n**2 * each) for each in (own, pooled, rounding)], axis=0)
    statistic = np.bincount(test, n * (means[0] - means[1])) / np.sqrt(variance)
    p_value = 2 * stdtr(freedom_of(pairs, test), -np.abs(statistic))
    return tests.size().reset_index()[[*by, "arm"]].assign(p_value=p_value)
