"""What in an audit's results calls for a review, and the verdict on the whole."""

import pandas as pd

from ineq_core.audit.experiment import ALL
from ineq_core.audit.model import FLAGS, GRAVITY, PREFIXES
from ineq_core.audit.verdicts import Results

COLUMNS = [
    "experiment_no",
    "kind",
    "segment",
    "variant",
    "subject",
    "epsilon",
    "scope",
    "follows_mean",
]


def findings(results: Results) -> pd.DataFrame:
    """One row each. `subject` is a check, metric, attribute or group; `scope` may be sitewide."""
    checks, impacts = results.checks, results.impacts.rename(columns={"metric": "subject"})
    failed = checks[checks["severity"].eq("blocking") & checks["segment"].eq(ALL)]
    parts = [failed.assign(kind="data_quality", subject=failed["check_name"])]
    for scope, prefix in PREFIXES.items():
        flagged = impacts[impacts[f"{prefix}verdict"].isin(FLAGS)]
        parts.append(flagged.assign(kind=flagged[f"{prefix}verdict"], scope=scope))
    queued = results.fairness[results.fairness["queued"]]
    queued = queued.drop_duplicates(["experiment_no", "variant", "attribute"])
    parts.append(
        queued.assign(kind="disparity", segment=ALL, subject=queued["attribute"], scope="within")
    )
    lost = results.groups[results.groups["verdict"].eq("loss")]
    lost = lost.drop_duplicates(["experiment_no", "variant", "subject"])
    parts.append(lost.assign(kind="group_loss", segment=ALL, scope="within"))
    return pd.concat([part.reindex(columns=COLUMNS) for part in parts], ignore_index=True)


def gravest_verdicts(results: Results, experiments: int) -> list[str]:
    """Each experiment's gravest finding. With none, doubt or a gap keeps it from a pass.

    A gap is a whole comparison with no verdict, or an attribute that could not be read or whose
    offers have none in any variant. A small segment or group is no gap, nor is the lack of a site.
    """
    whole = results.impacts[results.impacts["segment"].eq(ALL)]
    summaries = results.fairness[results.fairness["group_name"].isna()]
    attributes = summaries["verdict"].ne("not_audited")
    attributes = attributes.groupby([summaries["experiment_no"], summaries["attribute"]]).any()
    seen: list[set[str]] = [set() for _ in range(experiments)]
    for experiment_no, audited in (
        *zip(whole["experiment_no"], whole["verdict"].ne("not_audited"), strict=True),
        *zip(attributes.index.get_level_values(0), attributes, strict=True),
    ):
        seen[experiment_no].add("no_evidence" if audited else "not_audited")
    for experiment_no in results.groups.loc[results.groups["group_name"].eq(ALL), "experiment_no"]:
        seen[experiment_no].add("not_audited")
    found = findings(results)
    follows = found["follows_mean"].eq(True)
    # A flag that only follows the mean gives way to any other finding.
    found = found[~follows | follows.groupby(found["experiment_no"]).transform("all")]
    for experiment_no, kind in found[["experiment_no", "kind"]].to_numpy():
        seen[experiment_no].add(kind)
    for experiment_no in results.doubts:
        # Where nothing has a verdict, there is nothing to doubt.
        if "no_evidence" in seen[experiment_no]:
            seen[experiment_no].add("in_doubt")
    return [min(verdicts, key=GRAVITY.index, default="not_audited") for verdicts in seen]
