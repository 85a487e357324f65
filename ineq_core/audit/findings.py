"""What in an audit's results calls for a review."""

import pandas as pd

from ineq_core.audit.experiment import ALL
from ineq_core.audit.verdicts import FLAGS, KINDS, Results

COLUMNS = ["experiment_no", "kind", "segment", "variant", "subject", "epsilon", "scope"]


def findings(results: Results) -> pd.DataFrame:
    """One row each. `subject` is a check, a metric or an attribute; `scope` within or sitewide."""
    checks, impacts = results.checks, results.impacts.rename(columns={"metric": "subject"})
    failed = checks[checks["severity"].eq("blocking") & checks["segment"].eq(ALL)]
    parts = [failed.assign(kind="data_quality", subject=failed["check_name"])]
    for scope, verdict in (("within", "verdict"), ("sitewide", "sitewide_verdict")):
        flagged = impacts[impacts[verdict].isin(FLAGS)]
        parts.append(flagged.assign(kind=flagged[verdict], scope=scope))
    queued = results.fairness[results.fairness["queued"]]
    queued = queued.drop_duplicates(["experiment_no", "variant", "attribute"])
    parts.append(
        queued.assign(kind="disparity", segment=ALL, subject=queued["attribute"], scope="within")
    )
    return pd.concat([part.reindex(columns=COLUMNS) for part in parts], ignore_index=True)


def gravest_kinds(found: pd.DataFrame) -> pd.Series:
    """For each audit that has a finding, the kind that it is queued as."""
    rank = found["kind"].map(KINDS.index)
    return rank.groupby(found["experiment_no"]).min().map(KINDS.__getitem__)
