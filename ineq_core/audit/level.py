"""Whether a change was for the better, and whether a flag is only the index following the mean."""

import pandas as pd

from ineq_core.audit.model import FLAGS

_BEYOND = 0.05


def gain(impacts: pd.DataFrame, change: pd.Series) -> pd.Series:
    """A change in each row's metric, signed so that more is better."""
    return change.mask(impacts["direction"].eq("lower"), -change)


def with_level(impacts: pd.DataFrame) -> pd.DataFrame:
    """Adds, to judged impacts:

    - follows_mean, for flagged ones. A site-wide flag follows only where the one within does.
    - benign: it follows a mean that improved, which the gate does not hold against it.
    - quiet: it is not mailed. A metric that is no count and got worse is, since some units may
      have been locked out. Nor is a flag that the `rows_change` of `presence` could explain.
    """
    flagged = impacts["verdict"].isin(FLAGS)
    follows = (
        flagged
        & (impacts["delta"] * impacts["delta_from_level"] > 0)
        & (impacts["p_beyond_level"] > _BEYOND)
    )
    benign = follows & (gain(impacts, impacts["lift"]) > 0)
    rows_change = impacts["rows_change"].where(flagged)
    return impacts.assign(
        follows_mean=follows.astype(object).where(
            flagged | impacts["sitewide_verdict"].isin(FLAGS), None
        ),
        benign=benign,
        rows_change=rows_change,
        quiet=benign | (follows & impacts["is_count"].eq(1)) | rows_change.notna(),
    )
