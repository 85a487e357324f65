"""Variance over clusters, from the totals of blocks: a block is one cluster, or a few.

Every variance of a comparison is a quadratic form in an arm's centred sums of products. With those
of the blocks' residuals in their place, it is the variance over clusters.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri, stdtr, stdtrit

from ineq_core.stats.sums import Floats, PowerSums

MIN_CLUSTERS = 15
"""In an arm, for a verdict."""
BLOCKS = 128
"""In an arm. Beyond this, t is all but normal, and more blocks would only be more rows."""


@dataclass(frozen=True)
class Blocks:
    """Arrays have an entry for each block. Results have one for each cell: an arm of a stratum."""

    cell: NDArray[np.intp]
    n: Floats

    def total(self, values: Floats) -> Floats:
        return np.bincount(self.cell, values).astype(float)

    @cached_property
    def share(self) -> Floats:
        return self.n / np.maximum(self.total(self.n), 1)[self.cell]

    def apart(self, totals: Floats) -> Floats:
        """Each block's total, less what its units would have at their cell's mean."""
        return totals - self.share * self.total(totals)[self.cell]

    def residuals(self, totals: Floats) -> Floats:
        """A large block pulls its cell's mean towards itself, which the divisor undoes."""
        return self.apart(totals) / np.sqrt(np.where(self.share < 1, 1 - self.share, np.inf))

    def spread(self, totals: Floats) -> Floats:
        return self.total(self.residuals(totals) ** 2)

    def in_moments(self, sums: PowerSums, x: Floats, y: Floats, factor: Any = 1) -> PowerSums:
        """Each cell's sums, with `factor` times the moments of these totals of its blocks."""
        residuals = self.residuals(x), self.residuals(y)
        products = np.stack([self.total(a * b) for a in residuals for b in residuals], axis=-1)
        return sums.with_moments(sums.means, factor * products.reshape(-1, 2, 2))

    @property
    def count(self) -> Floats:
        return self.total(np.sign(self.n))

    @property
    def freedom(self) -> Floats:
        """Unequal blocks are worth fewer equal ones."""
        return np.maximum(1 / np.maximum(self.total(self.share**2), 1e-9) - 1, 1)


def joint_freedom(group: NDArray[np.intp], weight: Floats, freedom: Floats) -> Floats:
    """Satterthwaite's, for each group's sum of variances of about these sizes."""
    return np.bincount(group, weight) ** 2 / np.bincount(group, weight**2 / freedom)


def tail_by_t(tail: Floats, freedom: Floats) -> Floats:
    """The one-sided p-value by Student's t of a statistic that has this one by the normal law."""
    return stdtr(freedom, ndtri(tail))


def t_95(freedom: Floats | float) -> Floats:
    return np.asarray(stdtrit(freedom, 0.975))
