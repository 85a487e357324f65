"""The `groups` view: the groups that lost, both against control and against the rest."""

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from ineq_core.audit import presence
from ineq_core.audit.budget import Adjusted, Budget, Tests
from ineq_core.audit.cluster_variance import GroupClusters
from ineq_core.audit.comparisons import MIN_UNITS_IN_STRATUM, compared_strata, comparisons
from ineq_core.audit.doubt import doubt_of
from ineq_core.audit.experiment import ALL
from ineq_core.audit.faults import metric_faults
from ineq_core.audit.groups import is_band
from ineq_core.audit.history import unbalanced
from ineq_core.audit.model import JOINED
from ineq_core.audit.obstacles import Reasons
from ineq_core.audit.totals import Totals
from ineq_core.config import Project
from ineq_core.errors import listing
from ineq_core.stats.clusters import MIN_CLUSTERS
from ineq_core.stats.losses import MeanSums, Sample, compare, split_p_value

FIGURES = ["lift", "ci_low", "ci_high", "rest_lift"]
GROUP_COLUMNS = [
    *("variant", "metric", "attribute", "group_name", *FIGURES, "p_adjusted", "verdict", "reason"),
    *("n_control", "n_treatment", "share", "p_value", "detectable_loss", "window_rule"),
]
GROUP_DECIDED = ["subject", "doubt", "position", "direction"]
"""Stored too: a row's finding, cause of doubt, rank in the audit from 0, and metric's direction."""
POWER = 0.8

_ATTRIBUTE = ["experiment_no", "metric", "attribute"]
_UNJUDGED = [
    *(*_ATTRIBUTE, "group_name", "variant", *FIGURES, "n_control", "n_treatment", "share"),
    *("p_value", "loss", "gap_error", "obstacle"),
]
_SUMS = ["active", *MeanSums._fields]
_ARMS = ("control", "treatment")
_VERDICTS = ["loss", "no_evidence", "not_audited"]


def no_groups() -> pd.DataFrame:
    return pd.DataFrame(columns=["experiment_no", *GROUP_COLUMNS, *GROUP_DECIDED])


def estimate_losses(totals: Totals, project: Project) -> pd.DataFrame:
    """One row for each treatment, metric and group. `obstacle` says why it can get no verdict."""
    treatments = comparisons(totals.designs).query("segment == @ALL").drop(columns="segment")
    parts = [_estimate(totals, project, treatments), _unread(totals, project).merge(treatments)]
    if not (parts := [part for part in parts if len(part)]):
        return no_groups()
    rows = pd.concat(parts, ignore_index=True).reindex(columns=_UNJUDGED)
    settings = {metric: project.window_of(metric) for metric in project.metrics}
    keys = zip(rows["experiment_no"].tolist(), rows["metric"].tolist(), strict=True)
    rules = [totals.designs[number].rule(settings[metric]) for number, metric in keys]
    rows = rows.assign(window_rule=rules, direction=rows["metric"].map(project.directions))
    return rows.astype({"n_control": "Int64", "n_treatment": "Int64"})


def _unread(totals: Totals, project: Project) -> pd.DataFrame:
    """Where the attributes could not be read, each has one row, for all its groups."""
    failed = totals.series.dropna(subset="group_error").drop_duplicates(_ATTRIBUTE[:2])
    obstacle = failed["group_error"].map("The attributes could not be read: {}.".format)
    rows = failed[_ATTRIBUTE[:2]].assign(group_name=ALL, obstacle=obstacle)
    attributes = [project.of(project.kind_of(metric)).attributes for metric in rows["metric"]]
    return rows.assign(attribute=pd.Series(attributes, rows.index, object)).explode("attribute")


def _estimate(totals: Totals, project: Project, treatments: pd.DataFrame) -> pd.DataFrame:
    sums = totals.groups.assign(
        family=lambda rows: rows.groupby(_ATTRIBUTE, sort=False).ngroup(),
        group=lambda rows: rows.groupby(["family", "group_name"], sort=False).ngroup(),
    )
    groups = sums.drop_duplicates("group")[[*_ATTRIBUTE, "group_name", "family", "group"]]
    # Unlike an attribute, `joined_on` was not asked for, so it need not say that nobody is new.
    groups = groups[groups["attribute"].ne(JOINED) | groups.duplicated("family", keep=False)]
    # The attributes are the givers', and such a metric is about those who receive.
    received = [name for name, metric in project.metrics.items() if metric.measured_over]
    rows = groups[~groups["metric"].isin(received)].merge(treatments, on="experiment_no")
    if rows.empty:
        return rows

    unadjusted = sums["experiment_no"].isin(unbalanced(totals, project.thresholds))
    unadjusted |= sums["experiment_no"].isin(totals.group_blocks["experiment_no"])
    sums.loc[unadjusted, ["h", "hh", "xh"]] = 0.0
    clusters = GroupClusters(rows, totals)
    own, rest = clusters.with_spreads(*_cells(rows, sums, totals))
    found = compare(*(_sample(len(rows), cells) for cells in (own, rest)))
    worse = np.where(rows["metric"].map(project.directions).eq("lower"), 1.0, -1.0)
    rows = rows.assign(
        **{name: getattr(found, name) for name in (*FIGURES, "gap_error")},
        p_value=ndtr(-np.minimum(worse * found.z_own, worse * found.z_gap)),
        loss=np.minimum(worse * found.lift, worse * (found.lift - found.rest_lift)),
    )
    rows = clusters.by_students_t(rows.join(_sizes(own, rest)))
    return _with_obstacles(rows, totals, project)


def _cells(
    rows: pd.DataFrame, sums: pd.DataFrame, totals: Totals
) -> tuple[pd.DataFrame, pd.DataFrame, pd.Series]:
    """The sums of each row's group and of its rest, indexed by row, for each compared stratum.

    The columns are a side (control, treatment, all) and a sum. The strata come third.
    """
    strata = compared_strata(totals.designs, totals.units).query("usable and segment == @ALL")
    cells = rows[["experiment_no", "arm", "family", "group"]].reset_index(names="row")
    cells = cells.merge(strata[["experiment_no", "arm", "stratum"]]).set_index("row")

    def summed(part: str) -> pd.DataFrame:
        keys = [part, "stratum"]
        arms, everyone = (sums.groupby(by)[_SUMS].sum() for by in ([*keys, "arm"], keys))
        sides = {
            "control": cells[keys].assign(arm=0).join(arms, [*keys, "arm"]),
            "treatment": cells[[*keys, "arm"]].join(arms, [*keys, "arm"]),
            "all": cells[keys].join(everyone, keys),
        }
        return pd.concat({side: each[_SUMS] for side, each in sides.items()}, axis=1).fillna(0)

    own = summed("group")
    return own, summed("family") - own, cells["stratum"]


def _compared(cells: pd.DataFrame) -> pd.DataFrame:
    return cells[np.minimum(cells["control", "n"], cells["treatment", "n"]) >= MIN_UNITS_IN_STRATUM]


def _sample(rows: int, cells: pd.DataFrame) -> Sample:
    cells = _compared(cells)
    arms = (
        MeanSums(*(cells[arm, name].to_numpy(float) for name in MeanSums._fields)) for arm in _ARMS
    )
    return Sample(rows, cells.index.to_numpy(int), cells["all", "n"].to_numpy(float), *arms)


def _sizes(own: pd.DataFrame, rest: pd.DataFrame) -> pd.DataFrame:
    whole = own + rest
    units, treated = own["control", "n"] + own["treatment", "n"], own["treatment", "n"]
    split = whole["treatment", "n"] / (whole["control", "n"] + whole["treatment", "n"])
    counts = pd.DataFrame(
        {
            "n_control": own["control", "n"],
            "n_treatment": treated,
            "expected": units * split,
            "own": own["all", "n"],
            "whole": whole["all", "n"],
        }
    )
    sizes = counts.groupby("row").sum()
    for name, cells in (("own", own), ("rest", rest)):
        used = _compared(cells).groupby("row").sum()
        sizes[f"{name}_fewest"] = np.minimum(*(used[arm, "n"] for arm in _ARMS))
        sizes[f"{name}_active"] = used["control", "active"]
    sizes["share"] = sizes.pop("own") / sizes.pop("whole")
    sizes["split_p"] = split_p_value(
        sizes["n_treatment"], sizes["n_control"] + sizes["n_treatment"], sizes.pop("expected")
    )
    return sizes


def _with_obstacles(rows: pd.DataFrame, totals: Totals, project: Project) -> pd.DataFrame:
    """Numbers that would mislead, or describe too few units, are removed."""
    reasons, figures = Reasons(rows), rows[[*FIGURES, "p_value", "loss", "gap_error"]]
    series = ["experiment_no", "metric"]
    faults = rows[series].merge(metric_faults(totals).drop_duplicates(series), "left")["fault"]
    reasons.add(faults.notna(), lambda some: faults[some.index], figures)
    uneven, thresholds = presence.obstacles(rows, totals, project), project.thresholds
    reasons.add(uneven.notna(), lambda some: uneven[some.index], figures)
    # Units that joined one group left another, which may be too large for its own count to show it.
    split = rows.groupby(["family", "arm"])["split_p"]
    reasons.add(
        split.transform("min") * split.transform("size") < thresholds.sample_ratio_p,
        lambda some: [
            f"The groups of {attribute} are not split between the variants as the experiment is, "
            f"so the treatment may change {attribute}. Use its value from before the start."
            for attribute in some["attribute"]
        ],
        figures,
    )
    units, active = thresholds.min_group_units, thresholds.min_active_units
    for part, whose in (("own", "the group needs"), ("rest", "the other groups need")):
        reasons.add(
            ~(rows[f"{part}_fewest"].ge(units) & rows[f"{part}_active"].ge(active)),
            f"Too few units: {whose} {units:,} in each arm, and {active:,} above zero in control.",
            figures,
        )
    reasons.add(
        rows["fewest_clusters"] < MIN_CLUSTERS,
        f"Too few clusters: the group and the others each need units in "
        f"{MIN_CLUSTERS:,} of each arm.",
        figures,
    )
    reasons.add(~np.isfinite(rows["lift"] + rows["rest_lift"]), "No lift can be computed.", figures)
    return rows.assign(obstacle=reasons.text)


def loss_tests(rows: pd.DataFrame, spending: Budget) -> Tests:
    blocked = spending.obstacles(rows["experiment_no"], rows["obstacle"])
    subject = [rows[name] for name in ("variant", "metric", "attribute", "group_name")]
    p_value = rows["p_value"].where(blocked.isna())
    return Tests("groups", rows["experiment_no"], p_value, subject, metric=rows["metric"])


def judge_losses(
    rows: pd.DataFrame, adjusted: Adjusted, spending: Budget, doubts: pd.DataFrame
) -> pd.DataFrame:
    blocked = spending.obstacles(rows["experiment_no"], rows["obstacle"])
    (p_adjusted, level), smallest = adjusted, spending.thresholds.min_group_loss
    significant = p_adjusted <= spending.thresholds.alpha
    lost = significant & (rows["loss"] >= smallest)
    margin = ndtri(POWER) * rows["gap_error"]
    detectable = np.maximum(-ndtri(level) * rows["gap_error"], smallest) + margin
    doubt = doubt_of(rows, doubts)
    # Bands move with the data, so an attribute's are one finding.
    banded = rows["group_name"].map(is_band)
    rows = rows.assign(
        p_adjusted=p_adjusted,
        verdict=np.select([lost, blocked.isna()], _VERDICTS[:2], _VERDICTS[2]),
        reason=blocked.mask(
            significant & ~lost, f"The loss, or its gap to the rest, is under {smallest:.1%}."
        ),
        detectable_loss=detectable,
        doubt=doubt,
        subject=rows["attribute"].where(banded, rows["attribute"] + ": " + rows["group_name"]),
    )
    remarks = spending.remarks(rows["experiment_no"], rows["p_value"], p_adjusted)
    stated = doubt[~lost].map("In doubt: {}".format, "ignore")
    for reasons in (_other_losses(rows[lost]), stated, remarks):
        rows["reason"] = rows["reason"].where(rows["reason"].notna(), reasons)
    order = rows[["p_value", "metric", "variant", "attribute", "group_name"]].copy()
    order.insert(0, "verdict", rows["verdict"].map(_VERDICTS.index))
    order.insert(2, "gain", -rows["loss"])
    ranked = rows.loc[order.sort_values(list(order)).index]
    rows["position"] = ranked.groupby("experiment_no").cumcount()
    return rows[list(no_groups())]


def _other_losses(lost: pd.DataFrame) -> pd.Series:
    """For each loss, the others of its finding, which is told by only one."""
    told = {}
    for _, finding in lost.sort_values("p_value").groupby(["experiment_no", "variant", "subject"]):
        for row in finding.itertuples():
            others = [
                other.metric
                + f" for {other.group_name}" * (other.group_name != row.group_name)
                + f" ({other.lift:+.1%})"
                for other in finding.itertuples()
                if other.Index != row.Index
            ]
            if others:
                told[row.Index] = f"The audit also found a loss in {listing(others)}."
    return pd.Series(told, dtype=object)
