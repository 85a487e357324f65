"""One error budget for each experiment: a union bound over looks, and Holm within a look."""

import numpy as np
import pandas as pd
from scipy.special import ndtri, owens_t

from ineq_core.stats.sums import Floats

CHECKS_SHARE = 0.1
"""Of alpha, for the checks that queue an experiment. The shares below are of the rest."""
FINAL_SHARE = 0.75
_MONTH = 30
_BIG_LOOKS = {7: 0.03, 14: 0.095, 21: 0.02, 28: 0.025, 35: 0.005, 42: 0.005} | {
    month * _MONTH: 0.008 for month in range(2, 7)
}
_LATER_MONTHS, _SMALL_LOOKS = 0.015, 0.015
_FIRST_SHARE = 2 / 3


def is_big(days: int) -> bool:
    """Big looks come weekly at first, and then monthly."""
    return days in _BIG_LOOKS or (days > max(_BIG_LOOKS) and days % _MONTH == 0)


def next_big(days: int) -> int:
    return next(day for day in range(days + 1, days + _MONTH + 1) if is_big(day))


def last_big(days: int, min_days: int) -> int | None:
    """The newest one up to this day."""
    return next((day for day in range(days, min_days - 1, -1) if is_big(day)), None)


def share_after(days: int, min_days: int) -> float:
    """What a running experiment has left to spend after this day, apart from its final look."""
    days, months = max(days, min_days - 1), max(_BIG_LOOKS) // _MONTH
    return (
        sum(share for day, share in _BIG_LOOKS.items() if day > days)
        + _LATER_MONTHS * (months + 1) / (max(days // _MONTH, months) + 1)
        + _SMALL_LOOKS * 4 / (days - min_days + 5)
    )


def look_share(days: int, final: bool, min_days: int, finals: int = 0, seen: int = 0) -> float:
    """The share that a look may spend. Over all of an experiment's looks, it sums to 1 at most.

    `finals` counts the final looks that were taken before its end moved. Each further one takes
    half of what is left after the newest day that was `seen`.
    """
    if final and not finals:
        return FINAL_SHARE
    share = share_after(days - 1, min_days) - share_after(days, min_days)
    if final:
        share += share_after(max(days, seen), min_days) / 2
    return share / 2 ** max(finals - 1, 0)


def check_factor(days: int, final: bool) -> float:
    """A check's level at this look, over that at the final one. The other looks sum to 3."""
    return 1.0 if final else 3 * 14 / ((days + 13) * (days + 14))


def pair(first: Floats, second: Floats, correlation: Floats) -> tuple[Floats, Floats]:
    """Adjusts the p-values of two normal tests for each other. A missing one is no test.

    The first is tested at two thirds of the level, and the second at all that this leaves: a third
    if they are unrelated, and the whole if they are one. Once either passes, the other has it all.
    """
    level = np.minimum(second / (1 - _FIRST_SHARE), 1)
    # Towards the least level that the second passes, from above: stopping early errs safely.
    for _ in range(12):
        level = np.fmin(level, _either(_FIRST_SHARE * level, second, np.nan_to_num(correlation)))
    joint = np.minimum(first / _FIRST_SHARE, level)
    joint = np.nan_to_num(joint)  # a test by itself pays nothing
    return np.maximum(first, joint), np.maximum(second, joint)


def _either(first: Floats, second: Floats, correlation: Floats) -> Floats:
    """The chance that either of two two-sided tests rejects by chance at these levels: the mass
    outside a rectangle, which Owen's T gives side by side, and exactly far into the tails."""
    rho = np.minimum(np.abs(correlation), 1 - 1e-15)
    h, k = np.abs(ndtri(first / 2)), np.abs(ndtri(second / 2))
    with np.errstate(all="ignore"):
        halves = [
            owens_t(a, (b / a + sign * rho) / np.sqrt(1 - rho**2))
            for a, b in ((h, k), (k, h))
            for sign in (-1, 1)
        ]
    return 2 * np.sum(halves, axis=0)


def simes(p_values: pd.Series, weights: pd.Series, family: pd.Series) -> pd.Series:
    """Adjusts within families of tests that are nearly one, and so cost little more than one.

    A family's smallest result is its weighted Simes p-value.
    """
    ordered = p_values.sort_values(kind="stable")
    weights, family = weights[ordered.index], family[ordered.index]
    reached = weights.groupby(family).cumsum() / weights.groupby(family).transform("sum")
    return (ordered / reached)[::-1].groupby(family[::-1]).cummin().reindex(p_values.index)


def holm(p_values: pd.Series, weights: pd.Series, family: pd.Series) -> pd.DataFrame:
    """Holm's weighted method in each family: `adjusted`, and the `factor` at each one's step."""
    order = (p_values / weights).sort_values(kind="stable").index
    weights, family = weights[order], family[order]
    factor = weights[::-1].groupby(family[::-1]).cumsum() / weights
    adjusted = (p_values * factor)[order].groupby(family).cummax()
    return pd.DataFrame({"adjusted": np.minimum(adjusted, 1), "factor": factor}, p_values.index)
