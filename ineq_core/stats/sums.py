"""Power sums: all that the Atkinson index and its variance need to know of a set of units."""

from dataclasses import dataclass, fields
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]


def powered(x: Floats, epsilon: float) -> Floats:
    """The y of an x."""
    return np.log(x) if epsilon == 1 else x ** (1 - epsilon)


@dataclass(frozen=True)
class PowerSums:
    """Sums over units of x and y = x^(1-ε), or y = ln x at ε = 1.

    `active` counts the units above zero. Each field is a number, or an array with one entry for
    each of many sets of units.
    """

    n: Any
    active: Any
    x: Any
    y: Any
    xx: Any
    yy: Any
    xy: Any

    @classmethod
    def of(cls, values: ArrayLike, epsilon: float) -> Self:
        """Sums along the last axis. The values must be valid for this epsilon."""
        x = np.asarray(values, dtype=float)
        y = powered(x, epsilon)
        products = (np.einsum("...i,...i->...", a, b) for a, b in ((x, x), (y, y), (x, y)))
        n = np.full(x.shape[:-1], x.shape[-1])[()]
        return cls(n, np.count_nonzero(x, axis=-1), x.sum(axis=-1), y.sum(axis=-1), *products)

    @classmethod
    def from_columns(cls, table: Any, naming: str = "{}") -> Self:
        return cls(*(np.asarray(table[naming.format(name)], dtype=float) for name in SUM_NAMES))

    def __add__(self, other: Self) -> Self:
        return type(self)(*(getattr(self, name) + getattr(other, name) for name in SUM_NAMES))

    @property
    def means(self) -> Floats:
        """Of x and y, along a new last axis. A set of no units has zeros."""
        return np.stack([self.x, self.y], axis=-1) / np.maximum(self.n, 1)[..., None]

    @property
    def centred(self) -> Floats:
        """The sums of squares and products about the means, as 2 × 2 matrices."""
        raw = np.stack([self.xx, self.xy, self.xy, self.yy], axis=-1).reshape(-1, 2, 2)
        return raw - np.einsum("n,ni,nj->nij", self.n, self.means, self.means)

    def with_moments(self, means: Floats, centred: Floats) -> Self:
        raw = centred + np.einsum("n,ni,nj->nij", self.n, means, means)
        x, y = self.n * means.T
        return type(self)(self.n, self.active, x, y, raw[:, 0, 0], raw[:, 1, 1], raw[:, 0, 1])

    def variance_of(self, a: Floats | float, b: Floats | float) -> Floats:
        """The population variance of a·x + b·y."""
        square = (a * a * self.xx + b * b * self.yy) / self.n
        variance = square + 2 * a * b * self.xy / self.n - ((a * self.x + b * self.y) / self.n) ** 2
        # Equal values leave rounding noise of either sign, which is not variance.
        return np.where(variance < 1e-13 * square, 0.0, variance)


class CrossSums(NamedTuple):
    """Sums of the products of a unit's (x, y) with another such pair of its, both centred."""

    x_with_x: Floats
    x_with_y: Floats
    y_with_x: Floats
    y_with_y: Floats

    @classmethod
    def from_columns(cls, table: Any, names: list[str]) -> Self:
        return cls(*(np.asarray(table[name], dtype=float) for name in names))

    @property
    def matrix(self) -> Floats:
        return np.stack(self, axis=-1).reshape(-1, 2, 2)

    def of(self, first: Floats, second: Floats) -> Floats:
        """The same for a linear combination of each pair, given by its two slopes."""
        return np.einsum("in,nij,jn->n", first, self.matrix, second)


SUM_NAMES = [field.name for field in fields(PowerSums)]
CROSS_NAMES = list(CrossSums._fields)
