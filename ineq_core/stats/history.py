"""Uses what units had before the experiment to take noise out of their totals.

A unit's pair (x, y) is regressed on the same pair of its history. Arrays have one entry for each
arm of each stratum; `stratum` and `series` number the entries' strata, and the sets of strata that
share a slope.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtrc

from ineq_core.stats.sums import CrossSums, Floats, PowerSums

Positions = NDArray[np.intp]


@dataclass(frozen=True)
class History:
    sums: PowerSums
    stratum: Positions
    series: Positions

    @cached_property
    def _luck(self) -> Floats:
        """How far each arm's mean history is from its stratum's."""
        totals, n = np.stack([self.sums.x, self.sums.y], axis=-1), self.sums.n[:, None]
        expected = _totals(totals, self.stratum) / np.maximum(_totals(n, self.stratum), 1)
        return (totals / np.maximum(n, 1) - expected[self.stratum]) * (n > 0)

    @cached_property
    def _spread(self) -> Floats:
        """Each arm's sums of squares and products, about its stratum's mean."""
        return self.sums.centred + _outer(self.sums.n[:, None] * self._luck, self._luck)

    def slopes(self, values: PowerSums, cross: CrossSums) -> Floats:
        """One for all arms, which it does not tell apart: so it cannot favour one by chance."""
        products = cross.matrix + _outer(values.means * self.sums.n[:, None], self._luck)
        raw = np.stack([self.sums.xx, self.sums.yy], axis=-1)
        inverse = _inverse(_totals(self._spread, self.series), _totals(raw, self.series))
        return (_totals(products, self.series) @ inverse)[self.series]

    def adjusted(self, values: PowerSums, cross: CrossSums, slopes: Floats) -> PowerSums:
        """The power sums of the values, less what the units' history predicts."""
        shift = self.sums.n[:, None] * (slopes @ self._luck[..., None])[..., 0]
        means = values.means - shift / np.maximum(values.n, 1)[:, None]
        centred = self.left_over(values.centred, (cross, slopes), (cross, slopes))
        return values.with_moments(means, centred)

    def left_over(
        self, products: Floats, first: tuple[CrossSums, Floats], second: tuple[CrossSums, Floats]
    ) -> Floats:
        """The centred products of two pairs, once each is adjusted with its slopes."""
        (first_cross, first_slopes), (second_cross, second_slopes) = first, second
        return (
            products
            - first_slopes @ _transposed(second_cross.matrix)
            - first_cross.matrix @ _transposed(second_slopes)
            + first_slopes @ self.sums.centred @ _transposed(second_slopes)
        )

    def imbalance(self, arm: Positions) -> Floats:
        """For each set of entries that `arm` numbers, the p-value of its history being like the
        other arms'. As for the index, the test must pass with the own and the pooled variance."""
        n, stratum = self.sums.n, self.stratum
        everyone = np.maximum(_totals(n, stratum), 1)[stratum]
        share, own = (n / everyone)[:, None, None], self.sums.centred
        pooled = share * (1 - share) * _totals(self._spread, stratum)[stratum]
        apart = (1 - share) ** 2 * own + share**2 * (_totals(own, stratum)[stratum] - own)
        excess = _totals(n[:, None] * self._luck, arm)
        raw = _totals(np.stack([self.sums.xx, self.sums.yy], axis=-1), arm)
        statistics = [
            np.einsum("ni,nij,nj->n", excess, _inverse(_totals(variance, arm), raw), excess)
            # Arms that are constant but differ have no variance of their own.
            for variance in (pooled, apart + 1e-3 * pooled)
        ]
        return chdtrc(2, np.maximum(np.minimum(*statistics), 0))


def _totals(values: Floats, group: Positions) -> Floats:
    totals = np.zeros((group.max(initial=-1) + 1, *values.shape[1:]))
    np.add.at(totals, group, values)
    return totals


def _outer(first: Floats, second: Floats) -> Floats:
    return first[:, :, None] * second[:, None, :]


def _transposed(matrices: Floats) -> Floats:
    return matrices.swapaxes(-1, -2)


def _inverse(matrices: Floats, squares: Floats) -> Floats:
    """Of 2 × 2 covariances. A direction that is only rounding in these raw `squares` has none."""
    scale = np.divide(1, np.sqrt(squares), out=np.zeros_like(squares), where=squares > 0)
    scaling = _outer(scale, scale)
    sizes, directions = np.linalg.eigh(matrices * scaling)
    inverted = np.divide(1, sizes, out=np.zeros_like(sizes), where=sizes > 1e-10)
    return (directions * inverted[:, None, :]) @ _transposed(directions) * scaling
