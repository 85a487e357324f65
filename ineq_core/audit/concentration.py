"""Whether one unit holds so much of a metric that a result would be about that unit.

A lesser outlier widens the interval by as much as it moves the estimate, so it makes no flag. One
that holds a large part of its arm takes the index near 1, where the interval shrinks again.
"""

import pandas as pd

from ineq_core.audit.comparisons import COMPARISON, scopes
from ineq_core.audit.measured import Fault, Measurement, of_metrics
from ineq_core.audit.totals import Totals

NOTED, DOMINANT = 0.05, 0.2
"""From these shares of its arm's total, one unit fails the check, and leaves it with no verdict."""
# Among few active units, each has a large share. An outlier has so many times the others' mean.
_OUTLIER = 20
_ADVICE = "Give the metric a cap or a cap_percentile, or leave bots and bad rows out of its source."


def largest_shares(totals: Totals) -> pd.DataFrame:
    """experiment_no, segment, arm, metric, share: of each arm whose largest unit is an outlier."""
    sums = totals.sums.merge(scopes(totals.designs), on=["experiment_no", "stratum"])
    # Sums that were made elsewhere show only that the largest is at least this.
    sums["largest"] = sums["largest"].fillna(sums["xx"] / sums["x"])
    arms = sums.groupby([*COMPARISON, "metric", "epsilon"], as_index=False).agg(
        largest=("largest", "max"), x=("x", "sum"), active=("active", "sum")
    )
    outlier = arms["largest"] * (arms["active"] - 1) > _OUTLIER * (arms["x"] - arms["largest"])
    arms = arms.assign(share=arms["largest"] / arms["x"])[outlier]
    return arms.loc[arms["share"] > NOTED, [*COMPARISON, "metric", "share"]].drop_duplicates(
        [*COMPARISON, "metric"]
    )


def measure(shares: dict[str, float]) -> Measurement:
    """From each metric's largest share, in any arm."""
    faults = {metric: [Fault(share, _cause(share))] for metric, share in shares.items()}
    return of_metrics("concentration", faults, NOTED, _ADVICE, "No one unit dominates an arm.")


def obstacles(rows: pd.DataFrame, totals: Totals) -> pd.Series:
    """For comparisons with a metric, why one unit leaves them without a verdict."""
    shares = largest_shares(totals)
    dominant = {tuple(row[:4]): row[4] for row in shares[shares["share"] > DOMINANT].to_numpy()}
    reasons = []
    for number, segment, arm, metric in rows[[*COMPARISON, "metric"]].to_numpy():
        share = max(dominant.get((number, segment, each, metric), 0) for each in (0, arm))
        reasons.append(f"{_cause(share).format(metric)} {_ADVICE}" if share else None)
    return pd.Series(reasons, rows.index, object)


def _cause(share: float) -> str:
    return f"One unit holds {min(share, 0.99):.0%}{' or more' * (share > 0.99)} of an arm's {{}}."
