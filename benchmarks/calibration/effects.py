"""Experiments with a real effect: how often it is found, and how often the intervals hold it."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy import stats

from benchmarks.calibration.audit import audit, holding, stratum, terms
from benchmarks.calibration.false_alarms import METRICS, papers_p_value
from ineq_core.audit.experiment import ALL

EPSILON = 0.5


def counts(mean, shape):
    return stats.nbinom(shape, shape / (shape + mean))


def lognormal(mean, sigma):
    return stats.lognorm(sigma, scale=mean / np.exp(sigma**2 / 2))


class Rare(NamedTuple):
    """Zero, except for a share of the units, which have this distribution."""

    share: float
    active: Any

    def rvs(self, size, random_state):
        values, count = np.zeros(size), random_state.binomial(size, self.share)
        values[:count] = self.active.rvs(count, random_state=random_state)
        return values

    def mean(self):
        return self.share * self.active.mean()

    def expect(self, function):
        return self.share * self.active.expect(function)


# Control and treatment, given the mean of a segment.
EFFECTS = {
    "counts": lambda mean: (counts(mean, 1), counts(1.05 * mean, 0.8)),
    "lognormal σ = 1": lambda mean: (lognormal(mean, 1), lognormal(1.05 * mean, 1.1)),
}
RARE_EFFECTS = {
    "98% zeros": lambda mean: (Rare(0.02, lognormal(mean, 1)), Rare(0.018, lognormal(mean, 1.1)))
}
# Each segment's share of the units, treated share and mean.
LAYOUTS = {
    "one stratum": {ALL: (1, 0.5, 8)},
    "two strata": {"a": (0.4, 0.2, 15), "b": (0.6, 0.5, 4)},
}


def _sums(random, distribution, experiments, size, epsilon=EPSILON):
    return np.array(
        [
            terms(distribution.rvs(size, random_state=random).astype(float), epsilon).sum(axis=1)
            for _ in range(experiments)
        ]
    )


def power(experiments=2000, units=10_000, seed=0):
    """One of 8 count metrics spreads out. The shares found by one test of the paper's, by one of
    ours, and by the final look under the whole budget."""
    random = np.random.default_rng(seed)
    sums = np.empty((experiments, 7, METRICS, 1, 2))
    for metric, arm in np.ndindex(METRICS, 2):
        shape = 0.92 if (metric, arm) == (0, 1) else 1
        sums[:, :, metric, 0, arm] = _sums(random, counts(8, shape), experiments, units // 2)
    rest = _sums(random, counts(8, 1), 1, units)[..., None]
    impacts = audit(sums, sums.sum(axis=(3, 4)) + rest, [stratum(0.5)], EPSILON).impacts
    changed = impacts[impacts["metric"] == "m0"]
    return (
        (papers_p_value(sums, EPSILON)[:, 0] < 0.05).mean(),
        (changed["p_value"] < 0.05).mean(),
        (changed[["verdict", "sitewide_verdict"]] == "increase").any(axis=1).mean(),
    )


def _true_means(distribution, epsilon):
    def powered(x):
        return x ** (1 - epsilon)

    limit = {"maxcount": 10**5, "chunksize": 1000} if hasattr(distribution, "pmf") else {}
    return np.array([distribution.mean(), distribution.expect(powered, **limit)])


def coverage(effect, layout, traffic, experiments=2000, units=10_000, seed=0, epsilon=EPSILON):
    """The shares of 95% intervals that hold the true delta, and the true site-wide delta."""
    random, arms_of = np.random.default_rng(seed), (EFFECTS | RARE_EFFECTS)[effect]
    segments, (bystanders, _) = LAYOUTS[layout], arms_of(2)
    sums = np.empty((experiments, 7, 1, len(segments), 2))
    draw = partial(_sums, random, experiments=experiments, epsilon=epsilon)
    rest, truth = draw(bystanders, size=units), np.zeros((2, 2))
    for number, (share, treated, mean) in enumerate(segments.values()):
        arms = arms_of(mean)
        for arm, size in enumerate([share * (1 - treated), share * treated]):
            sums[:, :, 0, number, arm] = draw(arms[arm], size=round(size * units))
            truth[arm] += share * _true_means(arms[arm], epsilon)
        rest += draw(arms[0], size=round(share * units * (1 / traffic - 1)))
    strata = [stratum(treated, name) for name, (_, treated, _) in segments.items()]
    site = sums.sum(axis=(3, 4)) + rest[..., None]
    impacts = audit(sums, site, strata, epsilon, traffic=traffic).impacts.query("segment == @ALL")

    def covered(prefix, means):
        control, treatment = np.sign(epsilon) * (
            1 - means[:, 1] ** (1 / (1 - epsilon)) / means[:, 0]
        )
        return holding(impacts, prefix, treatment - control)

    whole_site = (truth / traffic + _true_means(bystanders, epsilon)) / (1 / traffic + 1)
    return covered("", truth), covered("sitewide_", whole_site)
