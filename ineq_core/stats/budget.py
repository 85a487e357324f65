"""One error budget for each experiment: Holm within a look, a union bound over looks."""

import numpy as np
import pandas as pd

FINAL_SHARE = 0.8


def look_share(days: int, final: bool, min_days: int) -> float:
    """The share of alpha that a look may spend. Over all of an experiment's days it sums to 1."""
    if final:
        return FINAL_SHARE
    look = days - min_days + 1
    return (1 - FINAL_SHARE) / (look * (look + 1)) if look >= 1 else 0.0


def holm(p_values: pd.Series, family: pd.Series) -> pd.Series:
    """Holm's adjusted p-values within each family. Missing ones are no test, and stay missing."""
    ordered = p_values.dropna().sort_values(kind="stable")
    family = family[ordered.index]
    remaining = ordered.groupby(family).cumcount(ascending=False) + 1
    adjusted = (ordered * remaining).groupby(family).cummax()
    return np.minimum(adjusted, 1).reindex(p_values.index)
