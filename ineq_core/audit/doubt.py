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
    checks = checks.reindex(columns=[*checks.columns.union(["metric"])])
    # Conflicting rows in `units` cost an attribute, and no result.
    of_a_source = checks["severity"].eq("source") & checks["check_name"].ne("units")
    failed = checks[(of_a_source | checks["severity"].eq("error")) & checks["segment"].eq(ALL)]
    causes = [
        f"The {name} check failed. {detail.splitlines()[0]}"
        for name, detail in zip(failed["check_name"], failed["detail"], strict=True)
    ]
    return failed[["experiment_no", "metric"]].assign(doubt=pd.Series(causes, failed.index, object))


def doubt_of(results: pd.DataFrame, doubts: pd.DataFrame) -> pd.Series:
    """For each row with an experiment_no and a metric, the first cause of doubt, or None."""
    first = doubts.drop_duplicates(["experiment_no", "metric"]).astype(object)
    first = first.where(first.notna(), None)
    cause = {(number, metric): doubt for number, metric, doubt in first.to_numpy()}
    keys = zip(results["experiment_no"], results["metric"], strict=True)
    found = [cause.get((number, None)) or cause.get((number, metric)) for number, metric in keys]
    return pd.Series(found, results.index, object)
