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
        _lift(before, first, after, second) if before > 0 and after >= 0 else None
        for before, first, after, second in zip(*control, *treatment, strict=True)
    ]


def _lift(before: float, first: float, after: float, second: float) -> Change:
    ratio = after / before
    lift = change(ratio - 1, math.sqrt(second + ratio**2 * first) / before)
    # A ratio near 0 scales control's noise away. The plain difference then has to bear it out.
    plain = change(ratio - 1, math.sqrt(second + first) / before)
    if ratio < 1 and (after == 0 or lift.clear != plain.clear):
        return plain.model_copy(update={"low": max(plain.low, -1.0)})
    return lift
