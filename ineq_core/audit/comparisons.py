"""Which strata each treatment is compared with control in, and how much each one weighs."""

from collections.abc import Callable

import pandas as pd

from ineq_core.audit.experiment import ALL
from ineq_core.audit.strata import Design

COMPARISON = ["experiment_no", "segment", "arm"]
MIN_UNITS_IN_STRATUM = 2


def comparisons(designs: list[Design]) -> pd.DataFrame:
    """experiment_no, segment, arm, variant: each treatment, for the whole and for each segment."""
    rows = [
        (experiment_no, segment, arm, variant)
        for experiment_no, design in enumerate(designs)
        for segment in (ALL, *design.segments)
        for arm, variant in enumerate(design.experiment.variants[1:], 1)
    ]
    table = pd.DataFrame(rows, columns=[*COMPARISON, "variant"])
    return table.astype({"experiment_no": int, "segment": str, "arm": int})


def scopes(designs: list[Design]) -> pd.DataFrame:
    """experiment_no, segment, stratum: a stratum counts in the whole, and in its own segment."""
    rows = [
        (experiment_no, segment, number)
        for experiment_no, design in enumerate(designs)
        for number, stratum in enumerate(design.strata)
        for segment in dict.fromkeys((ALL, stratum.segment))
    ]
    table = pd.DataFrame(rows, columns=["experiment_no", "segment", "stratum"])
    return table.astype({"experiment_no": int, "segment": str, "stratum": int})


def compared_strata(designs: list[Design], units: pd.DataFrame) -> pd.DataFrame:
    """experiment_no, segment, arm, stratum, units, n_control, n_treatment, usable.

    `units` counts all arms, and is the stratum's weight among the usable ones. A stratum is not
    usable where either arm has weight 0 or too few units or clusters.
    """
    keys = ["experiment_no", "stratum"]
    rows = [
        (experiment_no, number, arm, share > 0 and stratum.shares[0] > 0 and enough(number, arm))
        for experiment_no, design in enumerate(designs)
        for enough in [_has_clusters_enough(design)]
        for number, stratum in enumerate(design.strata)
        for arm, share in enumerate(stratum.shares[1:], 1)
    ]
    counts = units[[*keys, "arm", "n"]]
    strata = (
        pd.DataFrame(rows, columns=[*keys, "arm", "open"], dtype=int)
        .merge(counts.groupby(keys, as_index=False).agg(units=("n", "sum")))
        .merge(counts[counts["arm"] == 0].drop(columns="arm"), how="left", on=keys)
        .merge(counts, how="left", on=[*keys, "arm"], suffixes=("_control", "_treatment"))
        .fillna(0)
    )
    enough = strata[["n_control", "n_treatment"]].min(axis=1) >= MIN_UNITS_IN_STRATUM
    usable = strata.pop("open").astype(bool) & enough
    return strata.assign(usable=usable).merge(scopes(designs), on=keys)


def _has_clusters_enough(design: Design) -> Callable[[int, int], bool]:
    """For a stratum and a treatment."""
    enough = {each[:2] for each in design.clusters if each.n >= MIN_UNITS_IN_STRATUM}
    return lambda stratum, arm: not design.clusters or {(stratum, 0), (stratum, arm)} <= enough
