"""How much less the units of clusters tell than as many independent ones."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri, stdtrit

from ineq_core.stats.sums import Floats

# The tests know nothing of degrees of freedom, so t enters at about the level where they decide.
_TAIL = 0.0005


@dataclass(frozen=True)
class Clustering:
    """Weighted sums of a measure, with a row for each group and a column for each block."""

    n: Floats
    x: Floats
    likeness: float = 0.0
    """The correlation between two units of a block, over all groups."""

    @classmethod
    def of(cls, n: Floats, x: Floats, squared_weights: float, variance: float) -> Self:
        """The last two are those of all the units."""
        whole = cls(n.sum(axis=0, keepdims=True), x.sum(axis=0, keepdims=True))
        independent, alike = squared_weights, float((whole.n**2).sum())
        if not variance > 0 or alike <= independent * (1 + 1e-9):
            return cls(n, x, 1.0)
        found = whole._spread[0] * whole._widening[0] / variance
        return cls(n, x, float(np.clip((found - independent) / (alike - independent), 0, 1)))

    def merged(self, members: NDArray[np.bool_]) -> Self:
        return replace(self, n=members @ self.n, x=members @ self.x)

    @property
    def _shares(self) -> Floats:
        return self.n / self.n.sum(axis=1, keepdims=True)

    @property
    def _spread(self) -> Floats:
        apart = self.x - self._shares * self.x.sum(axis=1, keepdims=True)
        return (apart**2 / np.maximum(1 - self._shares, 1e-9)).sum(axis=1)

    @property
    def _widening(self) -> Floats:
        freedom = np.maximum(1 / (self._shares**2).sum(axis=1) - 1, 1)
        return (stdtrit(freedom, _TAIL) / ndtri(_TAIL)) ** 2

    def size(self, squared_weights: Floats, variance: Floats) -> Floats:
        """How many independent units would be as precise: by the group's own blocks, or by the
        likeness in all if that gives fewer, as it does where the group's few happen to agree."""
        alike = (self.n**2).sum(axis=1)
        expected = squared_weights + self.likeness * (alike - squared_weights)
        own = np.where(variance > 0, self._spread / variance, 0)
        return self.n.sum(axis=1) ** 2 / np.maximum(expected, own)
