"""Variance over receivers, who are not independent: by leaving out each block of givers in turn."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

from ineq_core.stats import atkinson
from ineq_core.stats.clusters import BLOCKS
from ineq_core.stats.contrast import Strata
from ineq_core.stats.histogram import Histogram, Measure
from ineq_core.stats.sums import Floats, PowerSums

FREEDOM = BLOCKS - 1


def jackknifed(sums: PowerSums, lost: Floats) -> PowerSums:
    """`lost` is what Σx and Σy lose without each block. Its axes are set, block and those two."""
    apart = lost - lost.mean(axis=1, keepdims=True)
    return sums.with_moments(sums.means, np.einsum("nbi,nbj->nij", apart, apart) * BLOCKS / FREEDOM)


def from_level(strata: Strata, lost: list[Floats], epsilon: Floats) -> tuple[Floats, Floats]:
    """The delta that as much more, or fewer, givers would bring; and the one-sided p-value of the
    index having moved further. `lost` has each arm's Σx and Σy less their blocks' mean part."""
    arms = strata.control, strata.treatment
    means = [strata.means(arm) for arm in arms]
    indices = [atkinson.index(x, y, epsilon) for x, y in means]
    slopes = []
    for arm, (x, y), index, part in zip(arms, means, indices, lost, strict=True):
        fewer = x - part[:, 0] / arm.n, y - part[:, 1] / arm.n
        slopes.append((atkinson.index(*fewer, epsilon) - index) / np.log(fewer[0] / x))
    slope, change = np.mean(slopes, axis=0), indices[1] - indices[0]
    delta = slope * np.log(means[1][0] / means[0][0])
    variance = sum(
        strata.variance(arm, atkinson.gradient(x, y, epsilon) - [slope / x, 0 * x], arm.n)
        for arm, (x, y) in zip(arms, means, strict=True)
    )
    return delta, ndtr((delta - change) * np.sign(change) / np.sqrt(variance))


@dataclass(frozen=True)
class ReceivedHistogram(Histogram):
    """One stratum of receivers."""

    changes: Histogram
    """Its stratum 2b has the receivers that block b gave to; 2b + 1 has them without that."""

    def _lost(self, measure: Measure) -> NDArray[np.float64]:
        totals = self.changes.total(measure)
        return totals[::2] - totals[1::2]

    def _variances(self, measure: Measure) -> Floats:
        return np.var(self._lost(measure), ddof=1) * BLOCKS / self.sizes

    def power_sums(self, epsilon: float) -> PowerSums:
        lost = np.stack([self._lost(lambda x: x), self._lost(lambda x: x ** (1 - epsilon))], -1)
        return jackknifed(super().power_sums(epsilon), lost[None])
