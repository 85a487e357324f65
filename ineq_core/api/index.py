"""The Atkinson index of an array."""

import math
from functools import reduce
from operator import add
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ineq_core.config import MAX_EPSILON
from ineq_core.errors import InputError
from ineq_core.stats.atkinson import index_and_variance
from ineq_core.stats.sums import Floats, PowerSums

# A block and its powers stay in the processor's cache for all five sums.
_BLOCK = 32_768


class Atkinson(NamedTuple):
    value: float
    """The index: 0 where all have the same, and towards 1 where one has everything."""
    variance: float
    """The sampling variance of the index."""

    @property
    def std_error(self) -> float:
        return math.sqrt(self.variance)


def atkinson(values: ArrayLike | PowerSums, epsilon: float = 0.2) -> Atkinson:
    """The index and its variance, of one value for each unit or of their power sums."""
    sums = values if isinstance(values, PowerSums) else power_sums(values, epsilon)
    check_sums(sums, epsilon, "These")
    if not sums.active:
        raise InputError("All values are zero, so there is no distribution to measure.")
    index, variance = index_and_variance(sums, np.float64(epsilon))
    return Atkinson(float(index), float(variance))


def power_sums(values: ArrayLike, epsilon: float = 0.2) -> PowerSums:
    """All that the index needs to know of these values. Sums of several parts add with `+`."""
    _check_epsilon(epsilon)
    try:
        x = np.ma.filled(np.asanyarray(values, dtype=float), np.nan)
    except (TypeError, ValueError) as error:
        raise InputError(f"The values are not all numbers: {error}.") from None
    if x.ndim != 1 or not len(x):
        raise InputError(f"Give one value for each unit; these have the shape {x.shape}.")

    def block_sums(block: Floats) -> PowerSums:
        smallest = block.min()
        if not (smallest > 0 or (smallest == 0 and epsilon < 1)):
            raise _unusable(x, epsilon)
        return PowerSums.of(block, epsilon)

    with np.errstate(all="ignore"):
        sums = reduce(add, (block_sums(x[n : n + _BLOCK]) for n in range(0, len(x), _BLOCK)))
        if not (0 < sums.xx + sums.yy < math.inf or not sums.active):
            raise _unusable(x, epsilon)
    return PowerSums(*(total.item() for total in vars(sums).values()))


def _unusable(x: Floats, epsilon: float) -> InputError:
    causes = [
        (~np.isfinite(x), "missing or infinite. Fill in 0 for a unit that did nothing"),
        (x < 0, "negative. Clip them at 0, or leave them out"),
        ((x == 0) & (epsilon >= 1), "zero. Use an epsilon below 1"),
    ]
    for where, cause in causes:
        if where.any():
            return InputError(
                f"{where.sum():,} of the values, first at position {where.argmax():,}, are {cause}."
            )
    return InputError("The values are too large or too small for their powers. Rescale them.")


def _check_epsilon(epsilon: float) -> None:
    if not 0 < epsilon <= MAX_EPSILON:
        raise InputError(f"epsilon is {epsilon}. Give a number above 0 and at most {MAX_EPSILON}.")


def check_sums(sums: PowerSums, epsilon: float, whose: str) -> None:
    """Refuses sums that no values can have given, as when y was raised to another power."""
    _check_epsilon(epsilon)
    n, active, x, y, xx, yy, xy = map(float, vars(sums).values())
    slack = 1 + 1e-6
    possible = (
        np.isfinite([n, x, y, xx, yy, xy]).all()
        and n >= 1
        and 0 <= active <= n
        and (x > 0 if active else x == 0)
        and x * x <= active * xx * slack
        and y * y <= active * yy * slack
        and xy * xy <= xx * yy * slack
    )
    if not possible:
        raise InputError(
            f"{whose} power sums cannot come from any values. n counts all units, active those "
            "above zero, and the others are sums of x, y, x², y² and xy."
        )
    if epsilon >= 1 and active < n:
        raise InputError(f"{whose} power sums include zeros. Use an epsilon below 1.")
    if active and not -1e-6 <= index_and_variance(sums, np.float64(epsilon))[0] <= 1:
        raise InputError(
            f"{whose} power sums do not fit epsilon {epsilon:g}. "
            "y is x to the power 1 - epsilon, or ln x at epsilon 1."
        )
