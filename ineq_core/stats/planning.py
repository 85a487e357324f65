"""What a past experiment says of a longer or shorter one. Arrays by day begin with day 1."""

import numpy as np
from scipy.optimize import least_squares

from ineq_core.stats.sums import Floats

_FEWEST_DAYS = 4
_STEEPEST = 0.5


def enrolled(new: Floats, days: int) -> Floats:
    """The units by each day. Beyond the known ones, new units come at c · (1 + t/b)^-k.

    That is the decay where units enter at their own, gamma-distributed rates, and it includes a
    steady pace. The first day is left out of the fit, since lists are often drawn ahead.
    """
    known, later = new[1:], np.arange(len(new), days)
    if not known.any():
        return np.cumsum([*new, *np.zeros(len(later))])

    def pace(shape: Floats, day: np.ndarray) -> Floats:
        return np.exp(shape[0] - shape[2] * np.log1p(day / np.exp(shape[1])))

    def misfit(shape: Floats) -> Floats:
        return np.sqrt(pace(shape, np.arange(1, len(new)))) - np.sqrt(known)

    shape = np.array([np.log(known.mean()), np.log(len(new)), 0.0])
    if len(new) >= _FEWEST_DAYS:
        shape[2] = 0.5
        shape = least_squares(misfit, shape, bounds=([-50, -3, 0], [50, 10, np.inf])).x
    scale = known.sum() / pace(shape, np.arange(1, len(new))).sum()
    return np.cumsum([*new, *(scale * pace(shape, later))])


def std_errors(days: Floats, measured: Floats, units: Floats) -> Floats:
    """For each day, from those `measured` on some. It is infinite before the first of them.

    A unit's variance changes as its total grows, ever more slowly: beyond the known days, its
    logarithm goes on as a + b / days.
    """
    known, every = np.log(days), np.log(np.arange(1, len(units) + 1))
    variance = np.log(np.maximum(measured**2, 1e-300) * units[days.astype(int) - 1])
    slope = np.diff(variance[-2:]).sum() / (np.diff(days[-1] / days[-2:]).sum() or 1)
    beyond = np.clip(slope, -_STEEPEST, _STEEPEST) * np.minimum(np.exp(known[-1] - every) - 1, 0)
    with np.errstate(all="ignore"):
        return np.sqrt(np.exp(np.interp(every, known, variance, left=np.inf) + beyond) / units)
