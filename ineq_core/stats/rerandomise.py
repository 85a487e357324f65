"""A/A tests made by dealing random buckets of units into two arms.

A unit's bucket is random, so in any one deal its arm is random and independent of all others',
however skewed the values. Deals share buckets, which matters little when those are many.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.special import ndtri

from ineq_core.stats import contrast
from ineq_core.stats.sums import SUM_NAMES, Floats, PowerSums

# Sharing this many buckets moves a rate of 5% by about 0.1 points; MAX_REPEATS leaves twice that.
BUCKETS = 20_000
MAX_REPEATS = 10_000
UNITS_PER_BUCKET = 10
POWER = 0.8
_DEALS_AT_ONCE = 250


class Layout(NamedTuple):
    """A small population has few buckets, so it is shuffled into them several times."""

    buckets: int
    shuffles: int

    @classmethod
    def of(cls, units: int) -> Self:
        buckets = min(max(units // UNITS_PER_BUCKET, 2), BUCKETS)
        return cls(buckets, math.ceil(BUCKETS / buckets))


def deal(sums: Floats, control: int, treatment: int, repeats: int, seed: int) -> Floats:
    """Gives each arm this many buckets, again and again.

    `sums` has the axes shuffle, bucket and any others; the result has arm, repeat and those.
    """
    shuffles, buckets = sums.shape[:2]
    random = np.random.default_rng(seed)
    places = np.repeat(np.arange(3, dtype=np.int8), [control, treatment, buckets])[:buckets]
    flat = sums.reshape(shuffles, buckets, -1)
    arms = np.empty((2, repeats, flat.shape[-1]))
    for shuffle in range(min(shuffles, repeats)):
        its_repeats = np.arange(shuffle, repeats, shuffles)
        for some in np.array_split(its_repeats, math.ceil(len(its_repeats) / _DEALS_AT_ONCE)):
            dealt = random.permuted(np.tile(places, (len(some), 1)), axis=1)
            for arm in (0, 1):
                arms[arm, some] = (dealt == arm).astype(float) @ flat[shuffle]
    return arms.reshape(2, repeats, *sums.shape[2:])


@dataclass(frozen=True)
class Trials:
    """The A/A tests of one series that had enough active units to be audited."""

    estimate: contrast.Estimate

    @classmethod
    def of(cls, arms: Floats, epsilon: float, min_active: int) -> Self:
        """`arms` has the axes arm, repeat and sum."""
        audited = arms[:, arms[..., SUM_NAMES.index("active")].min(axis=0) >= min_active]
        control, treatment = (PowerSums(*arm.T) for arm in audited)
        each = np.arange(len(control.n))
        strata = contrast.Strata(each, control.n + treatment.n, control, treatment)
        return cls(contrast.inequality(strata, np.full(len(each), epsilon)))

    def __len__(self) -> int:
        return len(self.estimate.delta)

    def alarms(self, alpha: float) -> int:
        return int((self.estimate.p_value < alpha).sum())

    def alarms_by_the_paper(self, alpha: float) -> int:
        """Its test adds the arms' own variances."""
        estimate = self.estimate
        std_error = np.sqrt(estimate.variance_control + estimate.variance_treatment)
        return int((contrast.two_sided_p(estimate.delta, std_error) < alpha).sum())

    def detectable(self, alpha: float, scale: float = 1.0, at_least: float = 0.0) -> float:
        """The least shift, up or down, that POWER of the trials would detect at this alpha.

        Their noise is first multiplied by `scale`. A result under `at_least` is not detected.
        """
        noise = self.estimate.delta * scale
        bar = np.maximum(-ndtri(alpha / 2) * self.estimate.std_error * scale, at_least)
        return float(max(np.quantile(bar - noise, POWER), np.quantile(bar + noise, POWER)))


def wilson(hits: int, trials: int) -> tuple[float, float]:
    """The 95% interval of a rate."""
    from scipy.stats import binomtest  # slow to import

    return tuple(binomtest(hits, trials).proportion_ci(method="wilson"))
