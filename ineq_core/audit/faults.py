"""What can be wrong with one metric."""

from bisect import bisect_left, bisect_right
from datetime import date
from itertools import accumulate
from typing import NamedTuple, Self

import pandas as pd

from ineq_core.audit.experiment import Window
from ineq_core.audit.totals import Totals
from ineq_core.errors import counted


class Health(NamedTuple):
    newest: date | None
    """The window's last day that has rows."""
    without_id: int


class SourceDays:
    def __init__(self, days: pd.DataFrame) -> None:
        self._metrics = {
            metric: (rows["day"].tolist(), [0, *accumulate(rows["logged"] - rows["complete"])])
            for metric, rows in days.sort_values("day").groupby("metric")
        }

    @classmethod
    def of(cls, totals: Totals) -> Self | None:
        return None if totals.days is None else cls(totals.days)

    def health(self, metric: str, window: Window) -> Health:
        days, without_id = self._metrics.get(metric, ([], [0]))
        first, after = bisect_left(days, window.first), bisect_right(days, window.last)
        newest = days[after - 1] if after > first else None
        return Health(newest, without_id[after] - without_id[first])


def metric_faults(totals: Totals) -> pd.DataFrame:
    """experiment_no, metric, epsilon, fault: the series whose totals cannot be used, and why."""
    series = totals.series
    faulty = series[series["error"].notna() | series["negative"].gt(0) | series["invalid"].gt(0)]
    causes = faulty[["metric", "error", "negative", "invalid"]].itertuples(index=False)
    faults = pd.Series([describe_fault(*cause) for cause in causes], faulty.index, dtype=object)
    return faulty[["experiment_no", "metric", "epsilon"]].assign(fault=faults)


def describe_fault(metric: str, error: object, negative: float, invalid: float) -> str:
    if isinstance(error, str):
        return f"The SQL of {metric} failed: {error}. Guard its source or value against such rows."
    if invalid:
        return (
            f"The total of {metric} is NaN, infinite or too large for {counted(invalid, 'unit')}. "
            "Filter those rows out of its source."
        )
    return (
        f"The total of {metric} is negative for {counted(negative, 'unit')}. "
        "To count those as 0, set the metric's negative_as_zero."
    )
