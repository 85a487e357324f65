"""The paper's Table 1: the bootstrap variance of the index over its theoretical variance."""

import numpy as np

from ineq_core.stats.atkinson import index, index_and_variance
from ineq_core.stats.sums import PowerSums

EPSILONS = np.array([0.01, 0.2, 0.5, 0.7, 0.99])


def variance_ratios(size, samples=200, resamples=1000, seed=0):
    """The mean ratio for each epsilon, over lognormal samples with σ = 1."""
    random = np.random.default_rng([seed, size])
    ratios = []
    for _ in range(samples):
        x = random.lognormal(0, 1, size)
        powers = np.vstack([x, x ** (1 - EPSILONS[:, None])]) / size
        means = np.array(
            [
                powers @ np.bincount(random.integers(size, size=size), minlength=size).astype(float)
                for _ in range(resamples)
            ]
        )
        theory = [index_and_variance(PowerSums.of(x, epsilon), epsilon)[1] for epsilon in EPSILONS]
        ratios.append(index(means[:, :1], means[:, 1:], EPSILONS).var(axis=0, ddof=1) / theory)
    return np.mean(ratios, axis=0)
