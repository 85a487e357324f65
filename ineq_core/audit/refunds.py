"""Negative totals, as refunds leave them. The index has no place for one, so a few count as 0."""

from collections.abc import Sequence

import numpy as np

from ineq_core.config import Metric
from ineq_core.stats.sums import Floats

MAX_UNITS, MAX_TOTAL = 0.01, 0.02
DEFAULT_RULE = (
    f"Unset, it does so while they are under {MAX_UNITS:.0%} of the units and "
    f"{MAX_TOTAL:.0%} of the total."
)
REFUND_NAMES = ("negative", "owed", "n", "x")
"""The sums that `zeroed` takes."""


def zeroed(
    metrics: Sequence[Metric], negative: Floats, owed: Floats, n: Floats, x: Floats
) -> Floats:
    """The negative totals that count as 0: all or none. The last axis runs over the metrics."""
    unset = np.array([metric.negative_as_zero is None for metric in metrics])
    return negative * (unset & (negative < MAX_UNITS * n) & (owed < MAX_TOTAL * x))
