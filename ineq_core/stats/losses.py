"""Whether a group's mean moved against control's, and against the rest's. Many groups at once.

Both questions ask whether treatment is some ratio times control. Scaled by that ratio, the arms
are those of an A/A test, whose difference takes the larger of the arms' own variance and the pooled
one. Either alone is far too small in one tail of a skewed metric in unequal arms.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import bdtr, bdtrc

from ineq_core.stats.contrast import Z_95
from ineq_core.stats.sums import Floats


class MeanSums(NamedTuple):
    """Sums over units of their total x, and of their total h in the history."""

    n: Floats
    x: Floats
    xx: Floats
    h: Floats
    hh: Floats
    xh: Floats

    def scaled(self, ratio: Floats) -> Self:
        return self._replace(x=ratio * self.x, xx=ratio**2 * self.xx, xh=ratio * self.xh)

    def joined(self, other: Self) -> Self:
        return type(self)(*np.add(self, other))

    def variance(self, slope: Floats) -> Floats:
        """The sample variance of x - slope·h."""
        squares = self.xx + slope**2 * self.hh
        spread = squares - 2 * slope * self.xh - (self.x - slope * self.h) ** 2 / self.n
        # Equal values leave rounding noise of either sign, which is not variance.
        return np.maximum(spread, 1e-13 * squares) / (self.n - 1)


@dataclass(frozen=True)
class Sample:
    """Some units of both arms. The sums have an entry for each stratum of each comparison."""

    comparisons: int
    comparison: NDArray[np.intp]
    """Which one each stratum belongs to. A comparison with no stratum gives NaN."""
    weight: Floats
    """The stratum's units, in all arms."""
    control: MeanSums
    treatment: MeanSums

    def total(self, values: Floats) -> Floats:
        return np.bincount(self.comparison, values, self.comparisons).astype(float)

    def _average(self, values: Floats) -> Floats:
        return self.total(self.weight * values) / self.total(self.weight)

    @cached_property
    def _fit(self) -> tuple[Floats, Floats]:
        """Each arm's mean at equal history, and its part of the one slope on the history."""
        arms = control, treatment = self.control, self.treatment
        both = control.joined(treatment)
        centre = both.h / both.n
        spread = self.total(both.hh - centre * both.h)
        slopes = np.stack([self.total(arm.xh - centre * arm.x) for arm in arms]) / spread
        ahead = self._average(treatment.h / treatment.n - control.h / control.n)
        raw = np.stack([self._average(arm.x / arm.n) for arm in arms])
        adjusted = raw + slopes * np.stack([ahead, -ahead])
        # One huge history can carry a mean below zero.
        usable = (spread > 1e-10 * self.total(both.hh)) & (adjusted >= 0).all(axis=0)
        return np.where(usable, adjusted, raw), np.where(usable, slopes, 0.0)

    @property
    def means(self) -> Floats:
        """Control's and treatment's, stacked."""
        return self._fit[0]

    @property
    def ratio(self) -> Floats:
        return np.where(self.means[0] > 0, self.means[1] / self.means[0], np.nan)

    def variance(self, ratio: Floats) -> Floats:
        """Of treatment's mean less `ratio` times control's, if that is the true ratio."""
        slopes = self._fit[1]
        slope = (ratio * slopes[0] + slopes[1])[self.comparison]
        arms = control, treatment = self.control.scaled(ratio[self.comparison]), self.treatment
        own = sum(arm.variance(slope) / arm.n for arm in arms)
        pooled = control.joined(treatment).variance(slope) * (1 / control.n + 1 / treatment.n)
        larger = np.maximum(*(self.total(self.weight**2 * each) for each in (own, pooled)))
        return larger / self.total(self.weight) ** 2


class Comparison(NamedTuple):
    lift: Floats
    ci_low: Floats
    ci_high: Floats
    rest_lift: Floats
    z_own: Floats
    """Of the group's change."""
    z_gap: Floats
    """Of its lift less the rest's."""
    gap_error: Floats
    """The standard error of that gap, as a share of the group's mean."""


def compare(group: Sample, rest: Sample) -> Comparison:
    with np.errstate(all="ignore"):
        (control, treatment), ratio = group.means, group.ratio
        # A ratio's error is skewed, and that of its logarithm much less.
        stretch = np.exp(Z_95 * np.sqrt(group.variance(ratio)) / treatment)
        z_own = (treatment - control) / np.sqrt(group.variance(np.ones_like(ratio)))

        whole = np.add(*(part.total(part.weight) * part.means for part in (group, rest)))
        common = whole[1] / whole[0]
        gap, variance = [], 0.0
        for part in (group, rest):
            # What treatment's mean would be under the common ratio, judging by both arms.
            n = [part.total(arm.n) for arm in (part.control, part.treatment)]
            level = np.average([common * part.means[0], part.means[1]], 0, np.maximum(n, 1))
            gap.append((part.means[1] - common * part.means[0]) / level)
            variance += part.variance(common) / level**2
        error = np.sqrt(variance)
        return Comparison(
            ratio - 1,
            ratio / stretch - 1,
            ratio * stretch - 1,
            rest.ratio - 1,
            z_own,
            (gap[0] - gap[1]) / error,
            error,
        )


def split_p_value(treated: Floats, units: Floats, expected: Floats) -> Floats:
    """The exact two-sided test that `treated` of a group's `units` fit the number expected."""
    share, trials = expected / np.maximum(units, 1), units.astype(int)
    tail = np.minimum(bdtr(treated, trials, share), bdtrc(treated - 1, trials, share))
    return np.minimum(2 * tail, 1)
