"""One arm's whole distribution, from narrow bins in each stratum."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ineq_core.stats.sums import Floats, PowerSums

Measure = Callable[[Floats], Floats]
"""A function of a unit's value."""


class _Points(NamedTuple):
    """In rising order of value."""

    value: Floats
    units: Floats
    stratum: NDArray[np.intp]
    bin: NDArray[np.intp]


@dataclass(frozen=True)
class Histogram:
    """`share` has an entry for each stratum; the other arrays have one for each bin."""

    share: Floats
    stratum: NDArray[np.intp]
    n: Floats
    x: Floats
    xx: Floats
    low: Floats
    high: Floats

    @cached_property
    def _points(self) -> _Points:
        """Each bin as two values with its mean and variance: exact to the second order."""
        n = np.maximum(self.n, 1)
        mean = np.clip(self.x / n, self.low, self.high)
        spread = np.sqrt(np.clip(self.xx / n - mean**2, 0, (self.high - self.low) ** 2 / 4))
        value = np.concatenate([mean - spread, mean + spread])
        order = np.argsort(value)
        bins = order % len(n)
        return _Points(value[order], self.n[bins] / 2, self.stratum[bins], bins)

    def _by_stratum(self, values: Floats | float) -> Floats:
        points = self._points
        return np.bincount(points.stratum, points.units * values, len(self.share)).astype(float)

    @cached_property
    def sizes(self) -> Floats:
        return self._by_stratum(1.0)

    @cached_property
    def _weight(self) -> Floats:
        return self._points.units * (self.share / self.sizes)[self._points.stratum]

    @cached_property
    def _cumulative(self) -> tuple[Floats, Floats]:
        """The share of units up to each point, and their part of the mean. Both start at 0."""
        parts = self._weight, self._weight * self._points.value
        units, held = (np.concatenate([[0], part.cumsum()]) for part in parts)
        return units / units[-1], held

    @property
    def mean(self) -> float:
        return float(self._cumulative[1][-1])

    @property
    def zeros(self) -> float:
        return float(self._weight[self._points.value == 0].sum())

    @property
    def gini(self) -> float:
        units, held = self._cumulative
        return max(0.0, float(1 - np.diff(units) @ (held[1:] + held[:-1]) / self.mean))

    def lorenz(self, shares: Floats | float) -> Floats:
        return np.asarray(np.interp(shares, *self._cumulative)) / self.mean

    def slices(self, count: int) -> tuple[Floats, Floats]:
        """The means of equal slices of the ranked units, and their sampling variances.

        A unit moves a slice's mean by its value clipped to the slice's ends. A slice of one value
        is not thereby certain, since its ends could have fallen on a neighbouring value.
        """
        edges, value = np.linspace(0, 1, count + 1), self._points.value
        leeway = 3 * np.sqrt(edges * (1 - edges) * (self.share**2 / self.sizes).sum())
        ends, lowest, highest = (
            value[np.searchsorted(self._cumulative[0][1:], np.clip(edges + shift, 0, 1))]
            for shift in (0, -leeway, leeway)
        )
        tied = ends[:-1] == ends[1:]
        lows, highs = np.where(tied, lowest[:-1], ends[:-1]), np.where(tied, highest[1:], ends[1:])
        means = np.diff(np.interp(edges, *self._cumulative)) * count
        variances = []
        for low, high in zip(lows, highs, strict=True):
            clipped = self._variances(partial(_clipped, low, high))
            variances.append(self.share**2 / self.sizes @ clipped * count**2)
        # A slice of zeros has a mean of zero, whatever the rounding at its edge.
        return np.where(means < 1e-11 * self.mean, 0.0, means), np.array(variances)

    def total(self, measure: Measure) -> Floats:
        """For each stratum."""
        return self._by_stratum(measure(self._points.value))

    def _variances(self, measure: Measure) -> Floats:
        """For each stratum."""
        values = measure(self._points.value)
        mean, square = (self._by_stratum(values**k) / self.sizes for k in (1, 2))
        return np.maximum(square - mean**2, 0)

    def mean_y(self, epsilon: float) -> float:
        return float(self._weight @ self._powers(epsilon))

    def _powers(self, epsilon: float) -> Floats:
        x = self._points.value
        with np.errstate(all="ignore"):
            return np.log(x) if epsilon == 1 else x ** (1 - epsilon)

    def power_sums(self, epsilon: float) -> PowerSums:
        """For each stratum."""
        x, y = self._points.value, self._powers(epsilon)
        with np.errstate(all="ignore"):
            terms = (x > 0).astype(float), x, y, x * x, y * y, x * y
            return PowerSums(self.sizes, *map(self._by_stratum, terms))

    def without(self, position: int, value: float) -> Self:
        """Less one unit of this value, in the bin at this position."""
        one = np.arange(len(self.n)) == position
        return replace(self, n=self.n - one, x=self.x - one * value, xx=self.xx - one * value**2)


def _clipped(low: float, high: float, values: Floats) -> Floats:
    return np.clip(values, low, high) - low
