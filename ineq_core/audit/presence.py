"""Means, maxima and ratios, which exist only for units with rows, and spread as rows get fewer."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from ineq_core.audit.comparisons import COMPARISON, compared_strata
from ineq_core.audit.experiment import ALL
from ineq_core.audit.totals import ARM, Totals
from ineq_core.config import Project
from ineq_core.stats.contrast import Z_95, two_sided_p

_ONE_SIDED = float(ndtri(0.95))
# An index that is all noise goes with 1 / rows. Units with few rows weigh more, hence the margin.
_MARGIN = 2


def compare(totals: Totals, project: Project, metric: str) -> pd.DataFrame:
    """By comparison: `shares`, a sentence on the units that have the metric; `obstacle`, if those
    differ beyond chance; and `log_rows`, the change in the rows behind a value, if it is clear."""
    sums = totals.sums[totals.sums["metric"].eq(metric)].drop_duplicates(ARM).set_index(ARM)
    strata = compared_strata(totals.designs, totals.units).query("usable")
    weight = strata["units"] / strata.groupby(COMPARISON)["units"].transform("sum")
    sides = {"control": strata[ARM].assign(arm=0), "treatment": strata[ARM]}
    arms = {
        side: keys.join(sums.drop(columns="metric"), on=ARM).fillna(0)
        for side, keys in sides.items()
    }

    def total(values: pd.Series) -> pd.Series:
        return values.groupby([strata[key] for key in COMPARISON]).sum()

    shares = {side: total(weight * arm["n"] / strata[f"n_{side}"]) for side, arm in arms.items()}
    sizes = strata[["n_control", "n_treatment"]]
    pooled = (arms["control"]["n"] + arms["treatment"]["n"]) / sizes.sum(axis=1)
    variance = total(weight**2 * pooled * (1 - pooled) * (1 / sizes).sum(axis=1))
    if len(blocks := totals.blocks[totals.blocks["metric"].eq(metric)]):
        between = _over_clusters(blocks)
        spread = sum(keys.join(between, on=ARM)["variance"].fillna(0) for keys in sides.values())
        variance = np.maximum(variance, total(weight**2 * spread))
    gap = (shares["treatment"] - shares["control"]).round(12)
    uneven = two_sided_p(gap, np.sqrt(variance)) < project.thresholds.sample_ratio_p

    logs = {side: arm["log_rows"] / arm["n"] for side, arm in arms.items()}
    spreads = [
        (a["log_rows_squared"] / a["n"] - logs[side] ** 2) / a["n"] for side, a in arms.items()
    ]
    change = total(weight * (logs["treatment"] - logs["control"])).round(12)
    error = np.sqrt(total(weight**2 * (spreads[0] + spreads[1])).clip(lower=0))

    said = [
        f"{metric} exists only for units with rows: {a:.1%} of control and {b:.1%} of treatment."
        for a, b in zip(*shares.values(), strict=True)
    ]
    sentences = pd.Series(said, change.index, object)
    advice = (
        " Those differ beyond chance, so the arms are not alike. Audit a sum, such as the rows."
    )
    found = {
        "shares": sentences.mask(uneven),
        "obstacle": (sentences + advice).where(uneven),
        "log_rows": change.where(change.abs() > Z_95 * error),
    }
    return pd.DataFrame(found)


def _over_clusters(blocks: pd.DataFrame) -> pd.Series:
    """The variance of each arm's share, where whole clusters were randomised."""
    blocks = blocks.drop_duplicates([*ARM, "block"])
    arms = blocks.groupby(ARM)
    present, enrolled, count = (
        arms[column].transform(how)
        for column, how in (("n", "sum"), ("enrolled", "sum"), ("n", "size"))
    )
    pulls = (blocks["n"] - present / enrolled * blocks["enrolled"]) / enrolled
    squares = pulls**2 * count / np.maximum(count - 1, 1)
    return squares.groupby([blocks[key] for key in ARM]).sum().rename("variance")


def qualified(rows: pd.DataFrame, totals: Totals, project: Project, metric: str) -> pd.DataFrame:
    """The metric's impacts, with `rows_change` where that alone could explain delta."""
    found = rows[COMPARISON].join(compare(totals, project, metric), on=COMPARISON)
    index = rows[["atkinson_control", "atkinson_treatment"]].max(axis=1)
    least = rows["delta"].abs() - _ONE_SIDED * rows["std_error"]
    explains = least <= _MARGIN * index * found["log_rows"].abs()
    # More rows raise a maximum, which can move its index either way.
    if project.metrics[metric].aggregate != "max":
        explains &= rows["delta"] * found["log_rows"] < 0
    notes = zip(found["shares"], rows["note"], strict=True)
    return rows.assign(
        rows_change=np.expm1(found["log_rows"]).where(explains),
        # Fewer events do not lower such a value, as they do a count.
        delta_from_level=np.nan,
        note=[" ".join(part for part in parts if isinstance(part, str)) or None for parts in notes],
        **{
            name: rows[name].where(rows[name].notna(), found["obstacle"])
            for name in ("obstacle", "sitewide_obstacle")
        },
    )


def obstacles(groups: pd.DataFrame, totals: Totals, project: Project) -> pd.Series:
    """For rows with an experiment_no, an arm and a metric, that of their whole experiment."""
    reasons = pd.Series(None, groups.index, object)
    for metric in groups["metric"].unique():
        if project.metrics[metric].needs_rows:
            own = groups[groups["metric"].eq(metric)].assign(segment=ALL)[COMPARISON]
            reasons[own.index] = own.join(compare(totals, project, metric), COMPARISON)["obstacle"]
    return reasons
