"""Values with their uncertainty: for each group, and for how far the groups are spread."""

from typing import NamedTuple, Self

import numpy as np

from ineq_core.stats.fairness.samples import DRAWS, Sample
from ineq_core.stats.sums import Floats

# A divergence costs pairs × bins for each draw, so many groups get fewer draws.
_DIVERGENCE_WORK, _FEWEST_DRAWS = 500_000, 200


class Estimate(NamedTuple):
    value: Floats
    noise: Floats
    """What the value would be on average if all groups were treated alike."""
    low_draws: Floats
    high_draws: Floats
    """Plausible true values along the first axis, with the most and the least noise taken off."""

    @property
    def interval(self) -> tuple[Floats, Floats]:
        """95%, widened where needed to hold the value."""
        low = np.quantile(self.low_draws, 0.025, axis=0)
        high = np.quantile(self.high_draws, 0.975, axis=0)
        return np.minimum(low, self.value), np.maximum(high, self.value)

    def minus(self, other: Self) -> "Estimate":
        return Estimate(
            self.value - other.value,
            self.noise - other.noise,
            self.low_draws - other.high_draws,
            self.high_draws - other.low_draws,
        )


def deviation(values: Floats, draws: Floats, noise_variance: Floats) -> Estimate:
    """The population standard deviation of the groups' values."""
    noise = np.random.default_rng(0).standard_normal((DRAWS, len(values))) * np.sqrt(noise_variance)
    noise = noise.var(axis=1)
    # Noise adds to the variance, so that is the scale on which to take it off.
    low, high = _without_noise(values.var(), draws.var(axis=1), noise.mean())
    value = np.round(values.std(), 12)
    return Estimate(value, np.sqrt(noise).mean(), np.sqrt(low), np.sqrt(high))


def divergence(groups: Sample, seed: tuple[int, ...]) -> Estimate:
    """The Jensen-Shannon divergence in bits, averaged over the pairs of groups."""
    count, bins = groups.shares.shape
    draws = int(np.clip(2 * _DIVERGENCE_WORK / (count**2 * bins), _FEWEST_DRAWS, DRAWS // 4))
    random, sizes = np.random.default_rng(seed), np.rint(groups.size).astype(int).clip(1)

    def resampled(shares: Floats, times: int) -> Floats:
        shares = shares / shares.sum(-1, keepdims=True)
        return _mean_divergence(random.multinomial(sizes, shares, (times, count)) / sizes[:, None])

    value = _mean_divergence(groups.shares)
    noise = resampled(sizes @ groups.shares, draws // 4).mean()
    low, high = _without_noise(value, resampled(groups.shares, draws), noise)
    return Estimate(value, noise, low.clip(max=1), high.clip(max=1))


def _without_noise(value: float | Floats, draws: Floats, noise: float) -> tuple[Floats, Floats]:
    """Noise inflates a spread: by `noise` if groups are alike, else as it inflates the draws."""
    inflation = max(float(draws.mean() - value), 0.0)
    centred = draws - draws.mean() + value
    return (centred - max(noise, inflation)).clip(0), (centred - min(noise, inflation)).clip(0)


def _mean_divergence(shares: Floats) -> Floats:
    count = shares.shape[-2]
    of_mixtures = sum(
        _entropy((shares[..., first, None, :] + shares[..., first + 1 :, :]) / 2).sum(-1)
        for first in range(count - 1)
    )
    pairs = count * (count - 1) / 2
    return np.round(of_mixtures / pairs - _entropy(shares).mean(-1), 14).clip(0, 1)


def _entropy(shares: Floats) -> Floats:
    return -np.einsum("...i,...i->...", shares, np.log2(np.maximum(shares, 1e-300)))
