"""The method worked out from unit-level values, sharing no code with the product.

Derivatives are numerical, so that a slip in the product's algebra cannot be repeated here.
"""

import numpy as np


def transform(x, epsilon):
    return np.log(x) if epsilon == 1 else x ** (1 - epsilon)


def index_of_means(mean_x, mean_y, epsilon):
    equivalent = np.exp(mean_y) if epsilon == 1 else mean_y ** (1 / (1 - epsilon))
    return 1 - equivalent / mean_x


def atkinson(values, epsilon):
    x = np.asarray(values, float)
    return index_of_means(x.mean(), transform(x, epsilon).mean(), epsilon)


def _slopes(function, point):
    """Complex-step derivatives, which are exact to rounding."""
    steps = point + 1e-30j * np.eye(len(point))
    return np.array([function(step).imag * 1e30 for step in steps])


def compare(strata, epsilon, rest=(), traffic=1.0):
    """`strata` is a list of (control values, treatment values, values of any other arms)."""

    def pairs(values):
        x = np.asarray(values, float)
        return np.stack([x, transform(x, epsilon)])

    sizes = np.array([sum(map(len, stratum)) for stratum in strata])
    n, shares = sizes.sum(), sizes / sizes.sum()
    rest_total, n_all = pairs(rest).sum(axis=1), n + len(rest)

    def indices(means):
        without = rest_total + n * means[:2]
        rolled_out = without + n / traffic * (means[2:] - means[:2])
        return [index_of_means(*(totals / n_all), epsilon) for totals in (without, rolled_out)]

    def delta(means):
        before, after = indices(means)
        return after - before

    def moments(samples):
        means = sum(
            share * np.r_[pairs(c).mean(axis=1), pairs(t).mean(axis=1)]
            for share, (c, t) in zip(shares, samples, strict=True)
        )
        slopes = _slopes(delta, means).reshape(2, 2)
        variance = sum(
            share**2 * np.var(slopes[arm] @ pairs(sample[arm])) / len(stratum[arm])
            for share, sample, stratum in zip(shares, samples, strata, strict=True)
            for arm in (0, 1)
        )
        return means, variance

    means, own = moments([stratum[:2] for stratum in strata])
    _, pooled = moments([[np.r_[stratum[0], stratum[1]]] * 2 for stratum in strata])
    return {
        "mean_control": means[0],
        "mean_treatment": means[2],
        "atkinson_control": indices(means)[0],
        "atkinson_treatment": indices(means)[1],
        "delta": delta(means),
        "std_error": np.sqrt(max(own, pooled)),
    }
