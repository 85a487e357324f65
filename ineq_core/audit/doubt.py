"""Which results rest on data that is not whole.

A result in doubt keeps its numbers and its verdict, and a flag is still mailed. But it is never a
pass and clears no finding, and its experiment is audited again, even after its end.
"""

import pandas as pd

from ineq_core.audit.experiment import ALL

DAYS_RETRIED = 14
"""For so many days after its end, an experiment in doubt is audited each night."""


def doubts(checks: pd.DataFrame) -> pd.DataFrame:
    """experiment_no, metric, doubt: the checks that cast one. With no metric, it is on them all."""
    failed = checks[checks["severity"].isin(("source", "error")) & checks["segment"].eq(ALL)]
    columns = ["experiment_no", "check_name", "detail", "severity", "metrics"]
    rows = [
        (number, metric, f"The {name} check failed. {detail.splitlines()[0]}")
        for number, name, detail, severity, metrics in failed.reindex(columns=columns).to_numpy()
        for metric in (
            metrics if severity == "source" and pd.api.types.is_list_like(metrics) else [None]
        )
    ]
    return pd.DataFrame(rows, columns=["experiment_no", "metric", "doubt"], dtype=object)


def doubt_of(results: pd.DataFrame, doubts: pd.DataFrame) -> pd.Series:
    """For each row with an experiment_no and a metric, the first cause of doubt, or None."""
    cause = {(number, metric): doubt for number, metric, doubt in doubts.to_numpy()[::-1]}
    keys = zip(results["experiment_no"], results["metric"], strict=True)
    found = [cause.get((number, None)) or cause.get((number, metric)) for number, metric in keys]
    return pd.Series(found, results.index, object)
