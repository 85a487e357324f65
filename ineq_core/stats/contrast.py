"""Treatment against control over strata, within the experiment and site-wide.

Everything works on many comparisons at once. Arrays in `Strata` have one entry for each stratum
of each comparison; all others have one entry for each comparison.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri

from ineq_core.stats import atkinson
from ineq_core.stats.sums import CrossSums, Floats, PowerSums

Z_95 = float(ndtri(0.975))


@dataclass(frozen=True)
class Strata:
    comparison: NDArray[np.intp]
    """Which comparison, counted from 0, each stratum belongs to."""
    units: Floats
    """The stratum's analysed units, in all arms."""
    control: PowerSums
    treatment: PowerSums

    def total(self, values: Floats) -> Floats:
        return np.bincount(self.comparison, values).astype(float)

    @cached_property
    def share(self) -> Floats:
        return self.units / self.total(self.units)[self.comparison]

    def mean(self, sums: Floats, n: Floats) -> Floats:
        return self.total(self.share * sums / n)

    def means(self, arm: PowerSums) -> Floats:
        return np.stack([self.mean(arm.x, arm.n), self.mean(arm.y, arm.n)])

    def variance(self, arm: PowerSums, slope: Floats, n: Floats) -> Floats:
        """The sampling variance of slope · means(arm), had each stratum n such units."""
        return self.total(self.share**2 / n * arm.variance_of(*slope[:, self.comparison]))

    def pooled_variance(self, slope: Floats) -> Floats:
        """That of slope · the arms' difference in means, were both drawn from all their units."""
        n = 1 / (1 / self.control.n + 1 / self.treatment.n)
        return self.variance(self.control + self.treatment, slope, n)


class Population(NamedTuple):
    """Whom a rollout is measured over, for a period that is the same for everyone."""

    calendar: Strata
    """The compared strata over that period."""
    cross: CrossSums
    """Of control's own totals with its calendar ones, for each stratum."""
    analysed: Floats
    traffic: Floats
    rest_n: Floats
    rest_sums: Floats
    """Σx and Σy of the units that are not analysed, stacked."""


class Estimate(NamedTuple):
    control: Floats
    treatment: Floats
    variance_control: Floats
    variance_treatment: Floats
    delta: Floats
    std_error: Floats

    @property
    def p_value(self) -> Floats:
        return two_sided_p(self.delta, self.std_error)

    @property
    def interval(self) -> tuple[Floats, Floats]:
        return self.delta - Z_95 * self.std_error, self.delta + Z_95 * self.std_error


def two_sided_p(difference: Floats, std_error: Floats) -> Floats:
    """NaN where nothing varies and nothing differs."""
    with np.errstate(all="ignore"):
        return 2 * ndtr(-np.abs(difference / std_error))


_Indices = tuple[Floats, Floats, Floats, Floats]
"""The index without and with the treatment, and the variance that each arm adds to the change."""


def inequality(strata: Strata, epsilon: Floats) -> Estimate:
    """The change in the index among the experiment's own units."""
    return _change(
        strata,
        lambda means: atkinson.index(means[0], means[1], epsilon),
        lambda means: _gradient(means, epsilon),
    )


def log_net_lift(strata: Strata, epsilon: Floats) -> Estimate:
    """The change in the logarithm of the equally distributed equivalent."""

    def slope(means: Floats) -> Floats:
        y = means[1]
        return np.stack([np.zeros_like(y), np.where(epsilon == 1, 1, 1 / ((1 - epsilon) * y))])

    return _change(strata, lambda means: np.log(atkinson.equivalent(means[1], epsilon)), slope)


def _change(
    strata: Strata, value: Callable[[Floats], Floats], slope: Callable[[Floats], Floats]
) -> Estimate:
    """In a function of an arm's means."""
    control, treatment = strata.control, strata.treatment
    with np.errstate(all="ignore"):
        before, after, pooled = map(strata.means, (control, treatment, control + treatment))
        indices = (
            value(before),
            value(after),
            strata.variance(control, slope(before), control.n),
            strata.variance(treatment, slope(after), treatment.n),
        )
        return _estimate(indices, strata.pooled_variance(slope(pooled)))


def rollout(strata: Strata, epsilon: Floats, population: Population) -> tuple[Estimate, Floats]:
    """The change in the site's index, with the effect carried over to its period as a ratio; and
    its correlation with the change among the experiment's own units, where there is no effect."""
    calendar, at = population.calendar, strata.comparison
    size = population.analysed + population.rest_n
    analysed = population.analysed / size
    targeted = analysed / population.traffic
    both = strata.control + strata.treatment
    with np.errstate(all="ignore"):
        own, treated, pooled = map(strata.means, (strata.control, strata.treatment, both))
        level = calendar.means(calendar.control)
        # A ratio shifts a logarithm by a constant, whatever its level.
        additive = np.stack([np.zeros_like(epsilon, bool), epsilon == 1]) | (own == 0)
        scale, ratio = (np.where(additive, 1.0, each / own) for each in (level, treated))
        without = population.rest_sums / size + analysed * level
        # The pooled spread fits a site whose targeted units all have the pooled means, also those
        # that traffic left out.
        rolled_out, halfway = (without + targeted * scale * (m - own) for m in (treated, pooled))

        before, after = _gradient(without, epsilon), _gradient(rolled_out, epsilon)
        by_treated, by_pooled = (targeted * scale * g for g in (after, _gradient(halfway, epsilon)))
        by_own = -by_treated * ratio
        by_level = analysed * (after - before) + targeted * (ratio - 1) * after
        of_own = strata.variance(strata.control, by_own, strata.control.n)
        of_level = calendar.variance(calendar.control, by_level, calendar.control.n)
        weight = strata.share * calendar.share / (strata.control.n * calendar.control.n)
        shared = strata.total(weight * population.cross.of(by_own[:, at], by_level[:, at]))
        most = np.sqrt(of_own * of_level)  # any more is rounding
        indices = (
            atkinson.index(without[0], without[1], epsilon),
            atkinson.index(rolled_out[0], rolled_out[1], epsilon),
            np.maximum(of_own + of_level + 2 * shared.clip(-most, most), 0),
            strata.variance(strata.treatment, by_treated, strata.treatment.n),
        )
        return (
            _estimate(indices, strata.pooled_variance(by_pooled)),
            _correlation(strata, by_pooled, _gradient(pooled, epsilon)),
        )


def _correlation(strata: Strata, *slopes: Floats) -> Floats:
    first, second = (slope / np.sqrt(strata.pooled_variance(slope)) for slope in slopes)
    return 1 - strata.pooled_variance(first - second) / 2


def _gradient(means: Floats, epsilon: Floats) -> Floats:
    return atkinson.gradient(means[0], means[1], epsilon)


def _estimate(own: _Indices, pooled: Floats) -> Estimate:
    """Its variance is the larger of the arms' own and the pooled one."""
    std_error = np.sqrt(np.maximum(own[2] + own[3], pooled))
    return Estimate(*own, own[1] - own[0], std_error)


def lift(strata: Strata) -> Estimate:
    """The two means. `delta` is their relative change, with its error by the delta method."""
    arms = strata.control, strata.treatment
    control, treatment = (strata.mean(arm.x, arm.n) for arm in arms)
    only_x = np.stack([np.ones_like(control), np.zeros_like(control)])
    variances = [strata.variance(arm, only_x, arm.n) for arm in arms]
    with np.errstate(all="ignore"):
        ratio = treatment / control
        std_error = np.sqrt(variances[1] + ratio**2 * variances[0]) / control
    return Estimate(control, treatment, variances[0], variances[1], ratio - 1, std_error)


def delta_from_activity(
    estimate: Estimate, active_control: Floats, active_treatment: Floats, epsilon: Floats
) -> Floats:
    """The part of delta owed to the share of active units; the remainder is among the active.

    1 - A is the product of active^(ε/(1-ε)) and 1 - A among the active. Each factor's change is
    weighed at the mean of the other, so that the two parts add up to delta.
    """
    with np.errstate(all="ignore"):
        exponent = np.where(epsilon < 1, epsilon / (1 - epsilon), 0.0)
        before, after = active_control**exponent, active_treatment**exponent
        control, treatment = (np.sign(epsilon) - index for index in estimate[:2])
        among_active = (control / before + treatment / after) / 2
    return (before - after) * among_active
