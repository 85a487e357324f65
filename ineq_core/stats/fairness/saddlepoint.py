"""The far tail of a weighted sum of means, where the normal curve is wrong for small groups."""

import numpy as np
from scipy.special import ndtr

from ineq_core.stats.sums import Floats

SMALLEST_P = 1e-300
_MAX_STEPS = 40


def upper_tail(sizes: Floats, values: Floats, shares: Floats, observed: Floats) -> Floats:
    """P(sum ≥ observed), for many sums at once; NaN where a sum cannot vary.

    A sum adds `sizes[cell]` independent units from each cell, and such a unit takes
    `values[cell, bin]` with probability `shares[cell, bin]`. The last axes are cell and bin.
    """
    means = (shares * values).sum(-1)
    values = np.where(shares > 0, values - means[..., None], np.nan)
    spread = np.sqrt((sizes * np.nansum(shares * values**2, -1)).sum(-1))
    excess = observed - (sizes * means).sum(-1) - _largest_step(values) / 2
    varies = spread > 1e-9 * (np.sqrt(sizes) * np.abs(means)).sum(-1)
    z = np.where(varies, excess / spread, np.nan)
    # Near the centre the normal curve will do, and the saddlepoint is singular.
    far = z > 0.05
    standard = np.nan_to_num(values[far]) / spread[far, None, None]
    z[far] = _normal_equivalent(sizes[far], standard, np.log(shares[far]), z[far])
    return np.maximum(ndtr(-z), SMALLEST_P)


def _largest_step(values: Floats) -> Floats:
    """The widest gap between neighbouring values: half of it is the continuity correction."""
    steps = np.diff(np.sort(values, axis=-1), axis=-1, prepend=np.nan)
    return np.nan_to_num(steps).max((-2, -1))


def _normal_equivalent(sizes: Floats, values: Floats, log_shares: Floats, z: Floats) -> Floats:
    """Barndorff-Nielsen's r*, but never above the signed root, as r* overshoots on an outlier."""
    top = values.max((-2, -1), initial=0)
    # Bennett's bound puts the root at or above this tilt.
    tilt = low = np.log1p(z * top) / top
    high = np.full_like(z, np.inf)
    for _ in range(_MAX_STEPS):
        exponents = log_shares + tilt[:, None, None] * values
        peak = exponents.max(-1, keepdims=True)
        tilted = np.exp(exponents - peak)
        total = tilted.sum(-1)
        mean = (tilted * values).sum(-1) / total
        variance = (tilted * (values - mean[..., None]) ** 2).sum(-1) / total
        slope, curvature = (sizes * mean).sum(-1), (sizes * variance).sum(-1)
        # Any tilt gives a lower bound on this, so stopping early errs towards a larger p-value.
        root = np.sqrt(2 * (tilt * z - (sizes * (np.log(total) + peak[..., 0])).sum(-1)).clip(0))
        corrected = root + np.log(tilt * np.sqrt(curvature) / root) / root
        settled = np.abs(slope / z - 1) < 1e-5
        if settled.all():
            break
        low, high = np.where(slope < z, tilt, low), np.where(slope < z, high, tilt)
        newton = tilt + np.log(z / slope) * slope / curvature
        limit = np.minimum(high, 4 * tilt)
        step = np.where((newton > low) & (newton < limit), newton, (low + limit) / 2)
        tilt = np.where(settled, tilt, step)
    return np.where(settled, np.fmin(root, corrected), root)
