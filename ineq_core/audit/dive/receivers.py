"""The rows of sql/receivers/units.sql, once summed, as a deep dive's arms."""

import numpy as np

from ineq_core.audit.dive.inputs import SubjectSums
from ineq_core.stats.clusters import BLOCKS
from ineq_core.stats.histogram import Histogram
from ineq_core.stats.receivers import ReceivedHistogram
from ineq_core.stats.sums import SUM_NAMES


def as_arms(sums: SubjectSums, arm: int, segment: str) -> SubjectSums:
    """The receivers are one stratum, whatever the givers' were."""
    bins = sums.histogram
    receivers = bins["n"][(bins["block"] < 0) & (bins["arm"] == 0)].sum()
    columns = [("segment", object), ("arm", int), ("stratum", int), ("units", int)]
    strata = np.array([(segment, arm, 0, receivers)] * bool(receivers), columns)
    return SubjectSums(bins, _as_blocks(sums.groups), strata)


def received_histogram(bins: np.ndarray) -> Histogram:
    def columns(rows: np.ndarray) -> list[np.ndarray]:
        return [rows[name].astype(float) for name in ("n", "x", "xx", "low", "high")]

    own, changes = bins[bins["block"] < 0], bins[bins["block"] >= 0]
    by_block = Histogram(np.ones(2 * BLOCKS), changes["block"], *columns(changes))
    return ReceivedHistogram(np.ones(1), own["stratum"], *columns(own), changes=by_block)  # type: ignore[misc, arg-type]


def _as_blocks(rows: np.ndarray) -> np.ndarray:
    """Groups' sums, dealt evenly into blocks, of which each then differs by what its givers add.

    These add up to the same sums, and vary as the jackknife does.
    """
    rows = rows.astype(
        [(n, float if n in SUM_NAMES else rows.dtype[n]) for n in rows.dtype.names or ()]
    )
    own, changes = rows[rows["block"] < 0], rows[rows["block"] >= 0]
    place = {key: n for n, key in enumerate(own[["arm", "breakdown", "group_no"]].tolist())}
    cell = [place[key] for key in changes[["arm", "breakdown", "group_no"]].tolist()]
    dealt = own.repeat(BLOCKS).reshape(-1, BLOCKS)
    dealt["block"] = np.arange(BLOCKS)
    for name in SUM_NAMES:
        dealt[name] /= BLOCKS
    for name in "xy":
        lost = np.zeros(dealt.shape)
        np.add.at(lost, (cell, changes["block"] // 2), changes[name] * (-1) ** changes["block"])
        dealt[name] += lost - lost.mean(axis=1, keepdims=True)
    return dealt.ravel()
