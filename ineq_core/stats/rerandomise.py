"""A/A tests made by dealing random buckets of units into two arms.

A unit's bucket is random, so in any one deal its arm is random and independent of all others',
however skewed the values. Deals share buckets, which matters little when those are many.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.special import stdtr, stdtrit

from ineq_core.stats import contrast
from ineq_core.stats.clusters import BLOCKS, Blocks, joint_freedom
from ineq_core.stats.sums import SUM_NAMES, Floats, PowerSums

# Sharing this many buckets moves a rate of 5% by about 0.1 points; MAX_REPEATS leaves twice that.
BUCKETS = 20_000
MAX_REPEATS = 10_000
UNITS_PER_BUCKET = 10
MAX_BLOCKS = 8 * BLOCKS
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


def deal_blocks(
    sums: Floats, control: int, treatment: int, repeats: int, seed: int
) -> list[Floats]:
    """As `deal`, for `Trials.of_blocks`. `sums` has the axes bucket and sum."""
    filled = sums[sums[:, 0] > 0].T
    # A metric that counts only some units may leave blocks empty.
    scale = min(1.0, filled.shape[1] / (control + treatment))
    control, treatment = int(control * scale), int(treatment * scale)
    order = np.tile(np.arange(filled.shape[1]), (repeats, 1))
    order = np.random.default_rng(seed).permuted(order, axis=1)
    return [filled[:, order[:, :control]], filled[:, order[:, ::-1][:, :treatment]]]


@dataclass(frozen=True)
class Trials:
    """The A/A tests of one series that had enough active units to be audited."""

    estimate: contrast.Estimate
    over_units: contrast.Estimate
    """The same, unless clusters were dealt."""
    freedom: Floats | float = np.inf

    @classmethod
    def of(cls, arms: Floats, epsilon: float, min_active: int) -> Self:
        """`arms` has the axes arm, repeat and sum."""
        audited = arms[:, arms[..., SUM_NAMES.index("active")].min(axis=0) >= min_active]
        control, treatment = (PowerSums(*arm.T) for arm in audited)
        each = np.arange(len(control.n))
        strata = contrast.Strata(each, control.n + treatment.n, control, treatment)
        estimate = contrast.inequality(strata, np.full(len(each), epsilon))
        return cls(estimate, estimate)

    @classmethod
    def of_blocks(cls, dealt: list[Floats], epsilon: float, min_active: int) -> Self:
        """`dealt` has each arm's blocks of clusters, with the axes sum, repeat and block."""
        active = np.minimum(*(arm[SUM_NAMES.index("active")].sum(axis=1) for arm in dealt))
        plain, clustered, freedom = [], [], []
        for arm in (PowerSums(*each[:, active >= min_active]) for each in dealt):
            blocks = Blocks(np.indices(arm.n.shape)[0].ravel(), arm.n.ravel())
            plain.append(np.stack([getattr(arm, name).sum(axis=1) for name in SUM_NAMES]))
            sums = blocks.in_moments(PowerSums(*plain[-1]), arm.x.ravel(), arm.y.ravel())
            clustered.append(np.stack([getattr(sums, name) for name in SUM_NAMES]))
            freedom.append(blocks.freedom)
        estimates = (cls.of(np.swapaxes(arms, 1, 2), epsilon, 0) for arms in (clustered, plain))
        repeat, weight = np.tile(np.arange(len(freedom[0])), 2), 1 / np.hstack(plain)[0]
        joint = joint_freedom(repeat, weight, np.hstack(freedom))
        return cls(next(estimates).estimate, next(estimates).estimate, joint)

    def __len__(self) -> int:
        return len(self.estimate.delta)

    def alarms(self, alpha: float) -> int:
        with np.errstate(all="ignore"):
            statistic = np.abs(self.estimate.delta / self.estimate.std_error)
        return int((2 * stdtr(self.freedom, -statistic) < alpha).sum())

    def alarms_by_the_paper(self, alpha: float) -> int:
        """Its test adds the arms' own variances."""
        estimate = self.over_units
        std_error = np.sqrt(estimate.variance_control + estimate.variance_treatment)
        return int((contrast.two_sided_p(estimate.delta, std_error) < alpha).sum())

    def detectable(self, alpha: float, scale: float = 1.0, at_least: float = 0.0) -> float:
        """The least shift, up or down, that POWER of the trials would detect at this alpha.

        Their noise is first multiplied by `scale`. A result under `at_least` is not detected.
        """
        noise = self.estimate.delta * scale
        critical = -stdtrit(self.freedom, alpha / 2)
        bar = np.maximum(critical * self.estimate.std_error * scale, at_least)
        return float(max(np.quantile(bar - noise, POWER), np.quantile(bar + noise, POWER)))


def wilson(hits: int, trials: int) -> tuple[float, float]:
    """The 95% interval of a rate."""
    from scipy.stats import binomtest  # slow to import

    return tuple(binomtest(hits, trials).proportion_ci(method="wilson"))
