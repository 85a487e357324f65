"""One measure in each group of an arm: its sums, and the distribution that they describe."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ineq_core.stats.clusters import BLOCKS
from ineq_core.stats.fairness.clustering import Clustering
from ineq_core.stats.sums import Floats

Mask = NDArray[np.bool_]
Positions = NDArray[np.intp]

DRAWS = 2000
# A variance under this share of the mean square is rounding.
_ROUNDING = 1e-12


class Sample(NamedTuple):
    """Any number of groups at once. The last axis of `shares` runs over the bins."""

    size: Floats
    """How many unweighted units would be as precise."""
    mean: Floats
    variance: Floats
    shares: Floats
    scores: Floats
    """The mean value in each bin, ascending."""

    @classmethod
    def of_rates(cls, size: Floats, rate: Floats) -> Self:
        shares = np.stack([1 - rate, rate], axis=-1)
        size = np.broadcast_to(size, rate.shape)
        return cls(size, rate, rate * (1 - rate), shares, np.array([0.0, 1.0]))


class Cells(NamedTuple):
    """Units that share a group and a bin: their count, Σx and Σx², and the weight of each."""

    group: Positions
    bin: Positions
    n: Floats
    x: Floats
    xx: Floats
    weight: Floats
    block: Positions | None = None
    """Where clusters were randomised."""


@dataclass(frozen=True)
class Tally:
    """One row for each group. Rows add up."""

    sums: Floats
    """With w a unit's weight: n, Σw, Σwx, Σwx², Σw², Σw²x, Σw²x²."""
    histogram: Floats
    scores: Floats
    is_rate: bool
    seed: tuple[int, ...]
    clustering: Clustering | None = None

    @classmethod
    def of(
        cls, cells: Cells, groups: int, scores: Floats, is_rate: bool, seed: tuple[int, ...]
    ) -> Self:
        weight, powers = cells.weight, (cells.n, cells.x, cells.xx)
        terms = [cells.n * (weight > 0), *(w * x for w in (weight, weight**2) for x in powers)]
        sums = np.stack([np.bincount(cells.group, term, groups) for term in terms], axis=-1)
        histogram = np.zeros((groups, len(scores)))
        np.add.at(histogram, (cells.group, cells.bin), weight * cells.n)
        tally = cls(sums.astype(float), histogram, scores, is_rate, seed)
        if cells.block is None:
            return tally
        n, x = np.zeros((2, groups, BLOCKS))
        np.add.at(n, (cells.group, cells.block), weight * cells.n)
        np.add.at(x, (cells.group, cells.block), weight * cells.x)
        clustering = Clustering.of(n, x, sums[:, 4].sum(), tally.overall.variance[0])
        return replace(tally, clustering=clustering)

    @property
    def n(self) -> Floats:
        return self.sums[:, 0]

    @property
    def weight(self) -> Floats:
        return self.sums[:, 1]

    def merged(self, members: Mask) -> Self:
        """A row for each row of `members`, which marks the groups that it adds up."""
        sums, histogram = members @ self.sums, members @ self.histogram
        clustering = self.clustering and self.clustering.merged(members)
        return replace(self, sums=sums, histogram=histogram, clustering=clustering)

    def only(self, groups: Mask) -> Self:
        return self.merged(np.diag(groups)[groups])

    def others(self, groups: Mask) -> Self:
        """For each marked group, all the other marked groups together."""
        return self.merged((groups & ~np.diag(groups))[groups])

    def pooled(self, groups: Mask) -> Sample:
        return self.merged(groups[None]).sample

    @cached_property
    def overall(self) -> Sample:
        return self.pooled(np.ones(len(self.sums), bool))

    @cached_property
    def sample(self) -> Sample:
        _, w, wx, wxx, ww, wwx, wwxx = self.sums.T
        mean = wx / w
        variance = wxx / w - mean**2
        variance = np.where(variance <= _ROUNDING * mean**2, 0.0, variance)
        # Kish's size is too large where the strata that weigh most also vary most.
        error = (wwxx - 2 * mean * wwx + mean**2 * ww) / w**2
        size = np.fmin(w**2 / ww, np.where(variance > 0, variance / np.abs(error), np.nan))
        if self.clustering:
            size = np.minimum(size, self.clustering.size(ww, variance))
        return Sample(size, mean, variance, self.histogram / w[:, None], self.scores)

    @cached_property
    def draws(self) -> Floats:
        """Plausible true means, a column for each group: Jeffreys' beta, or else a gamma."""
        random, shape = np.random.default_rng(self.seed), (DRAWS, len(self.sums))
        size, mean, variance = (np.nan_to_num(part) for part in self.sample[:3])
        if self.is_rate:
            return random.beta(size * mean + 0.5, size * (1 - mean).clip(0) + 0.5, shape)
        # One more unit like all the others keeps a group of zeros from looking certain, and a
        # small group seldom holds its share of a long tail, so it varies at least as they do.
        all_mean, all_variance = self.overall.mean, self.overall.variance
        mean = (size * mean + all_mean) / (size + 1)
        variance = np.maximum(variance, all_variance * np.fmin(mean / all_mean, 1) ** 2)
        variance = np.maximum(variance, all_variance / (size + 1))
        steadiness = np.fmin(mean**2 * (size + 1) / variance, 1e30)
        return mean * random.standard_gamma(steadiness, shape) / steadiness
