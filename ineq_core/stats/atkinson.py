"""The Atkinson index as a function of the means of x and y.

Throughout `stats`, a negative epsilon stands for a metric where lower is better. Then y is
x^(1+|ε|), the equivalent lies above the mean, and the index is equivalent / mean - 1.
"""

import numpy as np
from numpy.typing import NDArray

from ineq_core.stats.sums import Floats, PowerSums

Number = Floats | float


def equivalent(mean_y: Number, epsilon: Number) -> Floats:
    """The equally distributed equivalent: the value that, given to all, is worth as much."""
    logarithmic = np.equal(epsilon, 1)
    with np.errstate(all="ignore"):
        return np.where(logarithmic, np.exp(mean_y), np.power(mean_y, np.divide(1, 1 - epsilon)))


def index(mean_x: Number, mean_y: Number, epsilon: Number) -> Floats:
    with np.errstate(all="ignore"):
        value = np.sign(epsilon) * (1 - equivalent(mean_y, epsilon) / mean_x)
    # Equal values give zero, whatever the rounding of their sums.
    return np.where(np.abs(value) < 1e-11, 0.0, value)


def over_mean(value: Number, epsilon: Number) -> Floats:
    """The equivalent as a multiple of the mean, where the index has this value."""
    return np.asarray(1 - np.sign(epsilon) * value)


def is_possible(value: Number, epsilon: Number) -> NDArray[np.bool_]:
    """Where lower is better, the index has no upper end."""
    return np.greater_equal(value, 0) & (over_mean(value, epsilon) >= 0)


def gradient(mean_x: Number, mean_y: Number, epsilon: Number) -> Floats:
    """The index's derivatives by mean x and by mean y, stacked."""
    kept = np.sign(epsilon) - index(mean_x, mean_y, epsilon)
    with np.errstate(all="ignore"):
        by_y = np.where(np.equal(epsilon, 1), -kept, -kept / ((1 - epsilon) * mean_y))
        return np.stack([kept / mean_x, by_y])


def index_and_variance(sums: PowerSums, epsilon: Number) -> tuple[Floats, Floats]:
    """The index of one sample, and its sampling variance by the paper's Theorem 1."""
    means = sums.x / sums.n, sums.y / sums.n
    return index(*means, epsilon), sums.variance_of(*gradient(*means, epsilon)) / sums.n
