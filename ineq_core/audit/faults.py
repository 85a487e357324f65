"""What can be wrong with one metric."""

import pandas as pd

from ineq_core.audit.refunds import DEFAULT_RULE
from ineq_core.audit.totals import Totals
from ineq_core.errors import counted


def has_no_rows(totals: Totals, experiment_no: int, metric: str) -> bool:
    """Whether its source is known to have none in the experiment's window."""
    if totals.days is None:
        return False
    days = totals.days.loc[totals.days["metric"] == metric, "day"]
    return not days.between(*totals.designs[experiment_no].experiment.window).any()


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
        f"To count those as 0, set the metric's negative_as_zero. {DEFAULT_RULE}"
    )
