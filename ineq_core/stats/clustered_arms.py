"""A deep dive's arm, with its variances over clusters.

A dive draws normal intervals, so each variance is widened to give the 95% interval of Student's t.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ineq_core.stats.clusters import Blocks, t_95
from ineq_core.stats.contrast import Z_95
from ineq_core.stats.groups import Groups, Influence
from ineq_core.stats.histogram import Histogram, Measure
from ineq_core.stats.sums import SUM_NAMES, Floats, PowerSums


def _widening(shares: Floats) -> Floats:
    """From each block's share of some units, along the first axis."""
    return (t_95(np.maximum(1 / (shares**2).sum(axis=0) - 1, 1)) / Z_95) ** 2


def _over_blocks(sums: PowerSums, blocks: Blocks, x: Floats, y: Floats) -> PowerSums:
    return blocks.in_moments(sums, x, y, _widening(blocks.n / blocks.n.sum()))


@dataclass(frozen=True)
class ClusteredHistogram(Histogram):
    block: NDArray[np.intp]
    """Of each bin, numbered from 0 over all strata."""

    def _by_block(self, values: Floats | float) -> Floats:
        return np.bincount(self.block[self._points.bin], self._points.units * values).astype(float)

    @cached_property
    def _blocks(self) -> Blocks:
        first = np.unique(self.block, return_index=True)[1]
        return Blocks(self.stratum[first], self._by_block(1.0))

    def _variances(self, measure: Measure) -> Floats:
        values = measure(self._points.value)
        widening = _widening(self._blocks.n / self.sizes.sum())
        return widening * self._blocks.spread(self._by_block(values)) / self.sizes

    def power_sums(self, epsilon: float) -> PowerSums:
        with np.errstate(all="ignore"):
            x, y = map(self._by_block, (self._points.value, self._powers(epsilon)))
            return _over_blocks(super().power_sums(epsilon), self._blocks, x, y)


@dataclass(frozen=True)
class ClusteredGroups(Groups):
    """Its rows are blocks, each with its part of its stratum's share."""

    blocks: Blocks

    @classmethod
    def of(cls, share: Floats, stratum: NDArray[np.intp], sums: PowerSums) -> "ClusteredGroups":
        blocks = Blocks(stratum, sums.n.sum(axis=1))
        return cls(share[stratum] * blocks.share, sums, blocks)

    @property
    def strata(self) -> PowerSums:
        sums = PowerSums(*(self.blocks.total(getattr(self.whole, name)) for name in SUM_NAMES))
        return _over_blocks(sums, self.blocks, self.whole.x, self.whole.y)

    def _variance(self, *parts: Influence) -> Floats:
        totals = np.sum([a * s.x + b * s.y + c * s.n for s, a, b, c in parts], axis=0)
        weight = (self.share / self.blocks.n)[:, None]
        apart = weight * np.column_stack([self.blocks.apart(each) for each in totals.T])
        with np.errstate(all="ignore"):
            shares = weight * self.sums.n / self.size
            return _widening(shares) * (apart**2 / (1 - shares)).sum(axis=0)
