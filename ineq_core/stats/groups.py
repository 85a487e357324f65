"""One arm's units in groups, with the strata weighted as in every comparison."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ineq_core.stats import atkinson
from ineq_core.stats.sums import SUM_NAMES, Floats, PowerSums

# Some units, and for each group the a, b and c of their influence a·x + b·y + c.
Influence = tuple[PowerSums, Floats | float, Floats | float, Floats | float]


@dataclass(frozen=True)
class Groups:
    """Results have an entry for each group, and are NaN for a group with no units."""

    share: Floats
    """Of each stratum."""
    sums: PowerSums
    """A row for each stratum, and a column for each group. Every unit is in one group."""

    @cached_property
    def whole(self) -> PowerSums:
        """For each stratum."""
        return PowerSums(*(getattr(self.sums, name).sum(axis=1) for name in SUM_NAMES))

    @property
    def strata(self) -> PowerSums:
        """The same, to compare with another arm's."""
        return self.whole

    @cached_property
    def _others(self) -> PowerSums:
        """For each group, all the other groups. Added up, since one group may dwarf the rest."""
        others = 1 - np.eye(self.sums.n.shape[1])
        return PowerSums(*(getattr(self.sums, name) @ others for name in SUM_NAMES))

    def _per_unit(self, sums: Floats) -> Floats:
        return (self.share / self.whole.n) @ sums

    @property
    def units(self) -> Floats:
        return self.sums.n.sum(axis=0)

    @cached_property
    def size(self) -> Floats:
        """The share of the arm."""
        return self._per_unit(self.sums.n)

    def means(self) -> tuple[Floats, Floats]:
        """With their sampling variances. A group's size is random too, so a mean is a ratio."""
        with np.errstate(all="ignore"):
            mean = self._per_unit(self.sums.x) / self.size
            return mean, self._variance((self.sums, 1 / self.size, 0.0, -mean / self.size))

    def index_between(self, epsilon: float) -> float:
        """The index if every unit had its group's mean."""
        present = self.size > 0
        size, each = self.size[present], PowerSums.of(self.means()[0][present, None], epsilon)
        return float(atkinson.index(size @ each.x, size @ each.y, epsilon))

    def index_without(self, epsilon: float) -> tuple[Floats, Floats]:
        """The index of the other groups, and the variance of its distance from the whole arm's."""
        others = self._others
        by_x, by_y = atkinson.gradient(
            self._per_unit(self.whole.x), self._per_unit(self.whole.y), epsilon
        )
        with np.errstate(all="ignore"):
            size = self._per_unit(others.n)
            x, y = self._per_unit(others.x) / size, self._per_unit(others.y) / size
            a, b = atkinson.gradient(x, y, epsilon) / size
            variance = self._variance(
                (self.sums, by_x, by_y, 0.0), (others, by_x - a, by_y - b, a * x + b * y)
            )
        return atkinson.index(x, y, epsilon), variance

    def _variance(self, *parts: Influence) -> Floats:
        """The sampling variance of a mean of influences. Units in no part have none."""
        n = self.whole.n[:, None]
        mean = sum(a * s.x + b * s.y + c * s.n for s, a, b, c in parts) / n
        squares = sum(
            a * a * s.xx + b * b * s.yy + c * c * s.n + 2 * (a * b * s.xy + c * (a * s.x + b * s.y))
            for s, a, b, c in parts
        )
        return self.share**2 @ (np.maximum(squares / n - mean**2, 0) / n)
