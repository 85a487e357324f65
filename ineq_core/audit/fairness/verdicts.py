"""Verdicts on the fairness indices, once the error budget has been spent."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from typing import Any

import numpy as np
import pandas as pd

from ineq_core.audit.fairness.indices import TITLES

_NUMBERS = ["value", "ci_low", "ci_high", "noise"]
_CHANGES = ["value_control", "change", "change_ci_low", "change_ci_high"]
COLUMNS = {
    **dict.fromkeys(["variant", "attribute", "index_name", "group_name"], "object"),
    **dict.fromkeys(_NUMBERS[:3], "float"),
    **dict.fromkeys(["verdict", "reason", "family"], "object"),
    "n": "Int64",
    "hidden": "bool",
    **dict.fromkeys(["noise", *_CHANGES], "float"),
    **dict.fromkeys(["p_value", "p_adjusted", "change_p_value", "change_p_adjusted"], "float"),
    "worst_group": "object",
    "queued": "bool",
    "note": "object",
    "position": "int",
    "window_rule": "object",
    "experiment_no": "int",
}
"""Those of the view, with `experiment_no` for its first two."""
_FOR_JUDGING = {
    **dict.fromkeys(["obstacle", "summary", "excuse", "if_flagged", "if_queued"], "object"),
    "treatment": "bool",
    "campaign": "bool",
    "p_among_groups": "float",
}
"""`excuse` is why a gap is not flagged even if it is significant."""
_TEST = ["experiment_no", "variant", "attribute", "summary"]


def no_rows() -> pd.DataFrame:
    return unjudged([])[list(COLUMNS)]


def unjudged(rows: list[dict[str, Any]]) -> pd.DataFrame:
    """The rows in reading order, with every column. A value that does not exist has no interval."""
    first: dict[Any, int] = {}
    for row in rows:
        first.setdefault((row["experiment_no"], row["attribute"]), len(first))
        first.setdefault((row["experiment_no"], row["attribute"], row["variant"]), len(first))
    order = {name: place for place, name in enumerate(TITLES)}
    rows = sorted(
        rows,
        key=lambda row: (
            first[row["experiment_no"], row["attribute"], row["variant"]],
            order[row["index_name"]],
        ),
    )
    positions: dict[int, Iterator[int]] = defaultdict(count)
    for row in rows:
        row["position"] = next(positions[row["experiment_no"]])
        for lead, names in (("value", _NUMBERS), ("change", _CHANGES)):
            if not math.isfinite(row.get(lead, math.nan)):
                row |= dict.fromkeys(names, math.nan)
    return pd.DataFrame(
        {
            name: pd.Series(
                [row.get(name, False if kind == "bool" else None) for row in rows], dtype=kind
            )
            for name, kind in (COLUMNS | _FOR_JUDGING).items()
        }
    )


def tests(rows: pd.DataFrame, blocked: pd.Series) -> list[pd.Series]:
    """The p-values that spend the budget. A summary's already answers for all its groups."""
    spends = rows["group_name"].isna() & blocked.isna()
    return [rows["p_value"].where(spends), rows["change_p_value"].where(spends)]


def judged(
    rows: pd.DataFrame, blocked: pd.Series, adjusted: list[pd.Series], alpha: float
) -> pd.DataFrame:
    """`adjusted` holds the adjusted p-values of `tests`."""
    p_adjusted, change_p_adjusted = adjusted
    is_summary, audited = rows["group_name"].isna(), blocked.isna()
    # A group is held to the same factor as its summary, and is never flagged without it.
    summaries = rows.assign(floor=p_adjusted, factor=p_adjusted / rows["p_value"])[is_summary]
    own = rows[_TEST].merge(summaries.dropna(subset="floor"), how="left", on=_TEST)
    of_groups = np.maximum(rows["p_among_groups"] * own["factor"], own["floor"]).clip(upper=1)
    p_adjusted = p_adjusted.where(is_summary, of_groups.where(audited))

    significant = p_adjusted <= alpha
    flagged = significant & rows["excuse"].isna()
    # A campaign has no control that could take the blame.
    blamed = flagged & (change_p_adjusted <= alpha)
    queued = blamed | (flagged & is_summary & rows["campaign"])
    blame = np.select(
        [
            blamed,
            rows["treatment"] & (rows["change"].notna() | change_p_adjusted.notna()),
            rows["treatment"],
        ],
        [
            " " + rows["if_queued"].fillna(""),
            " It is not significantly larger than in control, so the experiment is not blamed.",
            " Control has too few such units to compare with, so the experiment is not blamed.",
        ],
        "",
    )
    reason = np.select(
        [~audited, flagged, significant, rows["p_value"].isna()],
        [
            blocked,
            rows["if_flagged"].fillna("") + blame,
            rows["excuse"],
            "Nothing varies, so there is no p-value.",
        ],
        np.array(None),
    )
    return rows.assign(
        verdict=np.select([~audited, flagged], ["not_audited", "disparity"], "no_evidence"),
        reason=reason,
        p_adjusted=p_adjusted,
        change_p_adjusted=change_p_adjusted,
        queued=queued,
    )[list(COLUMNS)]
