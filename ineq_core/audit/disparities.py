"""Verdicts on the fairness indices, once the error budget has been spent."""

import pandas as pd

COLUMNS = {
    **dict.fromkeys(["variant", "attribute", "index_name", "group_name"], "object"),
    **dict.fromkeys(["value", "ci_low", "ci_high"], "float"),
    **dict.fromkeys(["verdict", "reason", "family"], "object"),
    "n": "Int64",
    "hidden": "bool",
    **dict.fromkeys(
        ["noise", "value_control", "change", "change_ci_low", "change_ci_high"], "float"
    ),
    **dict.fromkeys(["p_value", "p_adjusted", "change_p_value", "change_p_adjusted"], "float"),
    "worst_group": "object",
    "queued": "bool",
    "note": "object",
    "position": "int",
    "audit": "int",
}


def no_rows() -> pd.DataFrame:
    return pd.DataFrame(columns=list(COLUMNS)).astype(COLUMNS)
