"""Shrinks noisy estimates towards what all experiments suggest, which undoes the winner's curse.

The model: a share of experiments has a true effect, drawn from a normal distribution, and the rest
have none. That share, mean and spread are averaged over a grid, by how well each fits.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, softmax

from ineq_core.stats.sums import Floats

_SHARES = np.array([0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.7, 0.85, 0.999])
# The mean effect, in spreads, with a standard normal prior.
_TILTS = np.linspace(-2.5, 2.5, 21)
_SPREADS = 32


class Shrunken(NamedTuple):
    value: Floats
    own_variance: Floats
    """What would remain if the model's parameters were known. It is independent of the others'."""
    shared_error: Floats
    """The standard error from not knowing them, which all estimates have in common."""


def shrink(estimates: Floats, errors: Floats, wanted: np.ndarray) -> Shrunken:
    """The `wanted` ones of these estimates, each with a standard error."""
    scale = float(np.hypot(estimates, errors).max()) or 1.0
    estimates, errors = estimates / scale, np.maximum(errors / scale, 1e-9)
    spreads = np.geomspace(np.quantile(errors, 0.1) / 2, 2, _SPREADS)
    spread, tilt = (axis.reshape(-1, 1) for axis in np.meshgrid(spreads, _TILTS))
    mean, variance = tilt * spread, spread**2 + errors**2
    # The log odds, from its estimate alone, that an experiment has an effect.
    odds = (estimates / errors) ** 2 - (estimates - mean) ** 2 / variance
    odds = (odds - np.log(variance / errors**2)) / 2
    fit = np.array([np.logaddexp(np.log1p(-s), np.log(s) + odds).sum(axis=1) for s in _SHARES])
    # Every share and every spread is as likely beforehand, however unevenly the grid holds them.
    weight = softmax(fit + np.log(np.gradient(_SHARES)[:, None] * spread.T) - tilt.T**2 / 2)

    kept = spread**2 / variance[:, wanted]
    centre, scatter = mean + kept * (estimates[wanted] - mean), kept * errors[wanted] ** 2
    value, square, own = np.zeros((3, centre.shape[1]))
    for share, weights in zip(_SHARES, weight, strict=True):
        real = expit(odds[:, wanted] + np.log(share / (1 - share)))
        value += weights @ (real * centre)
        square += weights @ (real * centre) ** 2
        own += weights @ (real * scatter + real * (1 - real) * centre**2)
    shared = np.sqrt(np.maximum(square - value**2, 0))
    return Shrunken(value * scale, own * scale**2, shared * scale)


def error_of_sum(own_variance: Floats, shared_error: Floats) -> float:
    """Shared errors are taken to point the same way, which is the worst case."""
    return float(np.sqrt(own_variance.sum() + shared_error.sum() ** 2))
