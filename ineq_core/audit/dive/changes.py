"""Estimates as the intervals that a dive stores."""

import math

from ineq_core.audit.dive.model import Change
from ineq_core.stats.contrast import Z_95
from ineq_core.stats.sums import Floats


def change(value: float, std_error: float) -> Change:
    return Change(value=value, low=value - Z_95 * std_error, high=value + Z_95 * std_error)


def lifts(control: tuple[Floats, Floats], treatment: tuple[Floats, Floats]) -> list[Change | None]:
    """From each arm's means and their variances. A mean of zero in control has no lift."""
    return [
        change(after / before - 1, math.sqrt(second + (after / before) ** 2 * first) / before)
        if before > 0 and after >= 0
        else None
        for before, first, after, second in zip(*control, *treatment, strict=True)
    ]
