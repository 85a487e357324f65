"""The numbers of the `impacts` view, for all comparisons at once. verdicts.py judges them."""

from collections import defaultdict

import numpy as np
import pandas as pd

from ineq_core.audit.comparisons import COMPARISON, compared_strata, comparisons, scopes
from ineq_core.audit.obstacles import obstacles
from ineq_core.audit.totals import Totals
from ineq_core.config import Project
from ineq_core.errors import counted, listing
from ineq_core.stats import contrast
from ineq_core.stats.sums import SUM_NAMES, Floats, PowerSums

_SERIES = ["experiment_no", "metric", "epsilon"]


def estimate(totals: Totals, project: Project) -> pd.DataFrame:
    """One row for each audit, segment, treatment and series.

    `obstacle` and `sitewide_obstacle` say why a row can get no verdict; `note` qualifies it.
    """
    strata = compared_strata(totals.designs, totals.units)
    rows = (
        _with_counts(comparisons(totals.designs), strata, totals)
        .merge(pd.DataFrame(project.series), how="cross")
        .merge(totals.series, how="left", on=_SERIES)
        .merge(_analysed(totals), how="left", on=[*_SERIES, "segment"])
    )
    traffic = np.array([design.experiment.traffic for design in totals.designs])
    rows["traffic"] = traffic[rows["experiment_no"]]
    rows["window_rule"] = "calendar"
    rows = rows.join(_numbers(rows, strata[strata["usable"]], totals.sums))
    rows = obstacles(rows, totals, project.thresholds)
    return rows.replace([np.inf, -np.inf], np.nan)


def _with_counts(rows: pd.DataFrame, strata: pd.DataFrame, totals: Totals) -> pd.DataFrame:
    """Adds the arms' sizes, the share moved, and a note on what was left out."""
    sizes = ["n_control", "n_treatment"]
    used, everything = (
        part.groupby(COMPARISON)[sizes].sum() for part in (strata[strata["usable"]], strata)
    )
    rows = rows.join(used.combine_first(everything), on=COMPARISON)
    rows[sizes] = rows[sizes].astype(float).fillna(0).astype(int)
    scope = ["experiment_no", "segment"]
    counts = totals.units.merge(scopes(totals.designs)).groupby(scope)[["n", "moved"]].sum()
    rows = rows.join((counts["moved"] / counts["n"]).rename("share_moved"), on=scope)

    left_out = defaultdict(list)
    unusable = strata.loc[~strata["usable"], [*COMPARISON, "stratum", "units"]]
    for experiment_no, segment, arm, stratum, units in unusable.itertuples(index=False):
        title = totals.designs[experiment_no].strata[stratum].title
        left_out[experiment_no, segment, arm].append(f"{title} ({counted(units, 'unit')})")

    def note(key: tuple[int, str, int], moved: float) -> str | None:
        parts = []
        if key in left_out and key in used.index:
            titles = listing(left_out[key], separator="; ")
            parts.append(f"Left out, as an arm is closed or has under 2 units: {titles}.")
        if moved > 0:
            parts.append(f"{moved:.1%} of units moved in a ramp, which dilutes any effect.")
        return " ".join(parts) or None

    keys = rows[COMPARISON].itertuples(index=False, name=None)
    notes = [note(key, moved) for key, moved in zip(keys, rows["share_moved"], strict=True)]
    return rows.assign(note=pd.Series(notes, dtype=object))


def _analysed(totals: Totals) -> pd.DataFrame:
    """The sums over all arms of each scope, which the rest of the site is the remainder of."""
    sums = totals.sums.merge(scopes(totals.designs), on=["experiment_no", "stratum"])
    by_scope = sums.groupby([*_SERIES, "segment"])[["n", "active", "x", "y"]].sum()
    return by_scope.add_prefix("analysed_").reset_index()


def _numbers(rows: pd.DataFrame, usable: pd.DataFrame, sums: pd.DataFrame) -> pd.DataFrame:
    keys = [*_SERIES, "stratum"]
    control = sums.loc[sums["arm"] == 0, [*keys, *SUM_NAMES]]
    paired = (
        rows[[*COMPARISON, "metric", "epsilon"]]
        .reset_index(names="row")
        .merge(usable[[*COMPARISON, "stratum", "units"]], on=COMPARISON)
        .merge(control, on=keys)
        .merge(sums, on=[*keys, "arm"], suffixes=("_c", "_t"))
    )
    estimable, comparison = np.unique(paired["row"].to_numpy(int), return_inverse=True)
    strata = contrast.Strata(
        comparison,
        paired["units"].to_numpy(float),
        PowerSums.from_columns(paired, "_c"),
        PowerSums.from_columns(paired, "_t"),
    )
    with np.errstate(all="ignore"):
        numbers = _within(strata, rows["epsilon"].to_numpy(float)[estimable])
        numbers |= _sitewide(strata, rows.iloc[estimable])
    return pd.DataFrame(numbers, index=estimable)


def _within(strata: contrast.Strata, epsilon: Floats) -> dict[str, Floats]:
    index, lift = contrast.inequality(strata, epsilon), contrast.lift(strata)
    arms = strata.control, strata.treatment
    active = [strata.mean(arm.active, arm.n) for arm in arms]
    from_activity = contrast.delta_from_activity(index, active[0], active[1], epsilon)
    return {
        "mean_control": lift.control,
        "mean_treatment": lift.treatment,
        "lift": lift.delta,
        "lift_ci_low": lift.interval[0],
        "lift_ci_high": lift.interval[1],
        "lift_p_value": contrast.two_sided_p(
            lift.treatment - lift.control, np.sqrt(lift.variance_control + lift.variance_treatment)
        ),
        "active_share_control": active[0],
        "active_share_treatment": active[1],
        "fewest_active": np.minimum(*(strata.total(arm.active) for arm in arms)),
        "zeros": sum(strata.total(arm.n - arm.active) for arm in arms),  # type: ignore[dict-item]
        "atkinson_control": index.control,
        "atkinson_treatment": index.treatment,
        "variance_control": index.variance_control,
        "variance_treatment": index.variance_treatment,
        "equivalent_control": lift.control * (1 - index.control),
        "equivalent_treatment": lift.treatment * (1 - index.treatment),
        "delta_from_activity": from_activity,
        "delta_among_active": index.delta - from_activity,
        **_inference(index, ""),
    }


def _sitewide(strata: contrast.Strata, rows: pd.DataFrame) -> dict[str, Floats]:
    rest_n, *rest_sums = (
        (rows[f"site_{name}"] - rows[f"analysed_{name}"]).to_numpy(float) for name in "nxy"
    )
    population = contrast.Population(
        rows["analysed_n"].to_numpy(float),
        rows["traffic"].to_numpy(float),
        rest_n,
        np.where(rest_n == 0, 0.0, rest_sums),
    )
    index = contrast.inequality(strata, rows["epsilon"].to_numpy(float), population)
    return {
        "sitewide_atkinson_control": index.control,
        "sitewide_atkinson_treatment": index.treatment,
        **_inference(index, "sitewide_"),
    }


def _inference(index: contrast.Estimate, prefix: str) -> dict[str, Floats]:
    return {
        f"{prefix}delta": index.delta,
        f"{prefix}std_error": index.std_error,
        f"{prefix}ci_low": index.interval[0],
        f"{prefix}ci_high": index.interval[1],
        f"{prefix}p_value": index.p_value,
        f"{prefix}worth": -index.delta / (1 - index.control),
    }
