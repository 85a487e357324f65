"""How a comparison depends on epsilon, and on a single unit."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from scipy.optimize import brentq

from ineq_core.stats import atkinson, contrast
from ineq_core.stats.histogram import Histogram
from ineq_core.stats.sums import SUM_NAMES, Floats, PowerSums

# The search for a break-even stops short of 1 on a metric with zeros, where the index ends.
_SEARCHED_WITH_ZEROS = (0.0, *np.arange(1, 10) / 10, 0.95, 0.99)
_SEARCHED = (*_SEARCHED_WITH_ZEROS, 1.25, 1.5, 2.0, 2.5, 3.0)


class LeftOut(NamedTuple):
    side: int
    """0 for control, 1 for treatment."""
    extreme: Literal["highest", "lowest"]
    delta: float
    std_error: float


@dataclass(frozen=True)
class Distributions:
    units: Floats
    """Each stratum's analysed units, in all arms."""
    control: Histogram
    treatment: Histogram
    lower_is_better: bool = False
    """Then the epsilons that it is asked about, and that it finds, are negative."""

    @property
    def arms(self) -> tuple[Histogram, Histogram]:
        return self.control, self.treatment

    @property
    def positive(self) -> bool:
        return self.control.zeros + self.treatment.zeros == 0

    @property
    def highest_epsilon(self) -> float:
        """Where the search for a break-even ends."""
        return float(self._searched[-1])

    @property
    def _searched(self) -> Sequence[float]:
        if self.lower_is_better:
            return [-epsilon for epsilon in _SEARCHED]
        return _SEARCHED if self.positive else _SEARCHED_WITH_ZEROS

    def inequality(self, epsilons: Sequence[float]) -> contrast.Estimate:
        """A comparison for each epsilon."""

        def stacked(arm: Histogram) -> PowerSums:
            sums = [arm.power_sums(epsilon) for epsilon in epsilons]
            return PowerSums(*(np.concatenate([getattr(s, n) for s in sums]) for n in SUM_NAMES))

        strata = contrast.Strata(
            np.repeat(np.arange(len(epsilons)), len(self.units)),
            np.tile(self.units, len(epsilons)),
            *map(stacked, self.arms),
        )
        return contrast.inequality(strata, np.array(epsilons))

    def equivalent_lift(self, epsilon: float) -> float:
        """The relative change in the equally distributed equivalent. At 0 it is the mean's."""
        control, treatment = (arm.mean_y(epsilon) for arm in self.arms)
        with np.errstate(all="ignore"):
            if epsilon == 1:
                return float(np.expm1(treatment - control))
            return float(np.expm1(np.log(np.divide(treatment, control)) / (1 - epsilon)))

    def break_even(self) -> float | None:
        """The first epsilon at which the change in inequality cancels the change in the mean."""
        lift, previous = self.equivalent_lift(0), 0.0
        if abs(lift) < 1e-11:
            return None
        for epsilon in self._searched[1:]:
            if self.equivalent_lift(epsilon) * lift < 0:
                return float(brentq(self.equivalent_lift, previous, epsilon, xtol=1e-9))
            previous = epsilon
        return None

    def without_strongest_unit(self, epsilon: float, delta: float) -> LeftOut | None:
        """Of the arms' highest and lowest units, the one without which delta shrinks most.

        A unit's influence on the index is convex in its value, so only an extreme one can have
        much. Among the strata, that influence chooses which unit is tried.
        """
        tried = []
        for side, arm in enumerate(self.arms):
            mean_x, mean_y = arm.mean, arm.mean_y(epsilon)
            slope = atkinson.gradient(mean_x, mean_y, epsilon)
            weight = (arm.share / arm.sizes)[arm.stratum]
            extremes: dict[Literal["highest", "lowest"], Floats]
            extremes = {"highest": arm.high, "lowest": arm.low}
            for extreme, values in extremes.items():
                single = PowerSums.of(values[:, None], epsilon)
                pull = weight * (slope[0] * (single.x - mean_x) + slope[1] * (single.y - mean_y))
                outward = values if extreme == "highest" else -values
                furthest = np.full(len(self.units), -np.inf)
                np.maximum.at(furthest, arm.stratum, outward)
                candidates = np.flatnonzero(outward == furthest[arm.stratum])
                position = int(candidates[np.abs(pull[candidates]).argmax()])
                arms = list(self.arms)
                arms[side] = arm.without(position, values[position])
                units = self.units - (np.arange(len(self.units)) == arm.stratum[position])
                rest = Distributions(units, arms[0], arms[1]).inequality([epsilon])
                if np.isfinite(rest.delta + rest.std_error).all():
                    tried.append(LeftOut(side, extreme, rest.delta[0], rest.std_error[0]))
        return min(tried, key=lambda each: each.delta * np.sign(delta), default=None)
