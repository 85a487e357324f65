"""How far the index moves when only the level does: the higher arm, thinned to the lower mean."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln, ndtr, xlogy

from ineq_core.stats import atkinson
from ineq_core.stats.contrast import Strata
from ineq_core.stats.sums import Floats

_COUNTS = np.unique(np.geomspace(2, 1e6, 40).round())
_EVENTS = np.arange(1.0, 61)[:, None]
with np.errstate(all="ignore"):
    _LOG_WAYS = gammaln(_COUNTS + 1) - gammaln(_EVENTS + 1) - gammaln(_COUNTS - _EVENTS + 1)
_LOG_WIDTHS = np.log(np.gradient(_COUNTS))


class Shape(NamedTuple):
    """Sums over one arm's units, for each stratum. They are NaN where they are not known."""

    ones: Floats
    fractional: Floats
    y_over_x: Floats


class Level(NamedTuple):
    delta: Floats
    """NaN unless the metric is a count, or zero for most units."""
    p_beyond: Floats
    """One-sided, that the index moved further than that."""
    is_count: NDArray[np.bool_]


def from_level(strata: Strata, shapes: tuple[Shape, Shape], epsilon: Floats) -> Level:
    """`shapes` are control's and treatment's."""
    arms = strata.control, strata.treatment
    means = [strata.means(arm) for arm in arms]
    indices = [atkinson.index(x, y, epsilon) for x, y in means]
    growth = np.log(means[1][0] / means[0][0])
    kept, rose = np.exp(-np.abs(growth)), growth > 0
    parts = [
        [strata.mean(sums, arm.n) for sums in (arm.y, arm.active, shape.ones, shape.y_over_x)]
        for arm, shape in zip(arms, shapes, strict=True)
    ]
    higher = np.where(rose, parts[1], parts[0])
    ones, fractional, _ = (strata.total(np.add(*pair)) for pair in zip(*shapes, strict=True))
    is_count = (ones > 0) & (fractional == 0)
    sparse = (parts[0][1] + parts[1][1] < 1) & ~np.isnan(fractional)

    # Where it is the active units that are thinned, 1 - A follows their share.
    factor = np.where(sparse, kept ** (epsilon / (1 - epsilon)), np.nan)
    factor[is_count] = counts_kept(kept[is_count], epsilon[is_count], *higher[:, is_count])
    factor[epsilon >= 1] = np.nan
    sign = np.sign(epsilon)
    delta = np.where(rose, indices[1] - sign, sign - indices[0]) * (1 - factor)

    # The means are estimates too, so what is tested is the index less its slope on their log.
    slope = np.where(growth == 0, 0.0, delta / growth)
    variance = sum(
        strata.variance(arm, atkinson.gradient(x, y, epsilon) - [slope / x, 0 * x], arm.n)
        for arm, (x, y) in zip(arms, means, strict=True)
    )
    # In large samples, the error of `counts_kept` is the larger one.
    variance = variance + ((0.02 + 0.1 * (1 - kept)) * delta) ** 2
    change = indices[1] - indices[0]
    return Level(delta, ndtr((delta - change) * np.sign(change) / np.sqrt(variance)), is_count)


def counts_kept(
    kept: Floats, epsilon: Floats, y: Floats, active: Floats, ones: Floats, y_over_x: Floats
) -> Floats:
    """What 1 - A is multiplied by if each event stays with the probability `kept`.

    The last four arguments are means over the arm's units. Thinning costs a unit a part of its y
    that tends to a constant over x, so Σ y/x nearly gives the total. The units at 1 are far from
    that limit, and are counted. For the others, the way to the limit is averaged over a lognormal
    shape with their moments.
    """
    power, others = 1 - epsilon, np.maximum(active - ones, 1e-300)
    low, high = (np.log(np.maximum(mean - ones, 1e-300) / others) for mean in (y_over_x, y))
    variance = np.clip(2 * (high / power + low / epsilon), 0.02, 25)
    centre = high / power - power * variance / 2
    logs = np.log(_COUNTS)
    weights = _LOG_WIDTHS - (1 + epsilon[:, None]) * logs
    weights -= (logs - centre[:, None]) ** 2 / (2 * variance[:, None])
    weights = np.exp(weights - weights.max(axis=1, keepdims=True))
    cost = (weights * _cost(kept[:, None], power[:, None])).sum(axis=1) / weights.sum(axis=1)
    lost = ones * (1 - kept**epsilon) + (y_over_x - ones) * cost
    return (1 - lost / y) ** (1 / power)


def _cost(kept: Floats, power: Floats) -> Floats:
    """For each of _COUNTS, x · (1 - E[B^power] / E[B]^power), where B is binomial."""
    mean, exact = kept * _COUNTS, np.zeros((len(kept), len(_COUNTS)))
    for events, ways in zip(_EVENTS, _LOG_WAYS, strict=True):
        missed = xlogy(np.maximum(_COUNTS - events, 0), 1 - kept)
        exact += events**power * np.exp(ways + events * np.log(kept) + missed)
    limit = power * (1 - power) * (1 - kept) / (2 * kept)
    return np.where(mean < 25, _COUNTS * (1 - exact / mean**power), limit)
