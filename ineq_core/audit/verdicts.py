"""Spends each experiment's error budget on all its tests together."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ineq_core.audit.budget import Adjusted, Budget, Past, Tests, is_primary
from ineq_core.audit.doubt import doubt_of, doubts
from ineq_core.audit.experiment import ALL
from ineq_core.audit.fairness import verdicts as disparities
from ineq_core.audit.gate import with_gate
from ineq_core.audit.level import gain, with_level
from ineq_core.audit.losses import judge_losses, loss_tests, no_groups
from ineq_core.audit.model import FLAGS, PREFIXES
from ineq_core.audit.strata import Design
from ineq_core.config import Thresholds
from ineq_core.errors import plural_of
from ineq_core.stats.budget import pair

CHECK_COLUMNS = ["segment", "check_name", "passed", "p_value", "detail", "severity", "observed"]
IMPACT_COLUMNS = """
    segment variant metric epsilon n_control n_treatment mean_control mean_treatment
    atkinson_control atkinson_treatment variance_control variance_treatment delta std_error ci_low
    ci_high p_value p_adjusted verdict reason sitewide_delta sitewide_std_error sitewide_p_value
    sitewide_verdict sitewide_reason sitewide_p_adjusted sitewide_ci_low sitewide_ci_high
    sitewide_atkinson_control sitewide_atkinson_treatment sitewide_worth worth delta_from_activity
    delta_among_active active_share_control active_share_treatment equivalent_control
    equivalent_treatment lift lift_ci_low lift_ci_high lift_p_value share_moved cap alpha
    window_rule variance_ratio
    delta_from_level follows_mean net_lift net_lift_ci_low net_lift_ci_high gate direction unit_type
""".split()  # noqa: SIM905
"""Those of the view that judging hands on. Any other column was only a means to them."""
DECIDED = [
    "leading_scope",
    "users_lost",
    "driver",
    "position",
    "quiet",
    "gate_reason",
    "doubt",
    "unadjusted_delta",
    "rows_change",
    "giver_type",
]
"""Stored with each impact, so that nothing works them out again. The view leaves them out."""
_TELLING = {"increase": 0, "decrease": 1, "no_evidence": 2, "not_audited": 3}


@dataclass(frozen=True)
class Results:
    """A judged audit. In every table, `experiment_no` is a position in `designs`."""

    designs: list[Design]
    checks: pd.DataFrame
    impacts: pd.DataFrame
    fairness: pd.DataFrame = field(default_factory=disparities.no_rows)
    doubts: dict[int, str] = field(default_factory=dict)
    """For each experiment in doubt, the first cause."""
    evidence: pd.DataFrame = field(default_factory=pd.DataFrame)
    """See `Budget.evidence`."""
    groups: pd.DataFrame = field(default_factory=no_groups)


def judge(
    designs: list[Design],
    checks: pd.DataFrame,
    impacts: pd.DataFrame,
    thresholds: Thresholds,
    fairness: pd.DataFrame | None = None,
    past: Sequence[Past] = (),
    groups: pd.DataFrame | None = None,
) -> Results:
    spending = Budget([design.experiment for design in designs], checks, thresholds, past)
    experiment_no = impacts["experiment_no"]
    smallest = {
        PREFIXES["within"]: thresholds.min_delta,
        PREFIXES["sitewide"]: thresholds.min_sitewide_delta,
    }
    blocked = {
        scope: spending.obstacles(experiment_no, impacts[f"{scope}obstacle"]) for scope in smallest
    }
    tests = _tests(impacts, blocked)
    groups = no_groups() if groups is None else groups
    tests += [loss_tests(groups, spending)] if len(groups) else []
    if fairness is None or fairness.empty:
        adjusted, fairness = spending.adjust(tests), disparities.no_rows()
    else:
        adjusted, fairness = _with_fairness(spending, tests, fairness)
    causes = doubts(checks)
    if len(groups):
        groups = judge_losses(groups, adjusted.pop(), spending, causes)
    impacts = impacts.assign(alpha=experiment_no.map(spending.alpha))
    for (scope, minimum), (p_adjusted, _) in zip(smallest.items(), adjusted, strict=True):
        delta, significant = impacts[f"{scope}delta"], p_adjusted <= thresholds.alpha
        flagged = significant & (delta.abs() >= minimum)
        impacts[f"{scope}p_adjusted"] = p_adjusted
        impacts[f"{scope}verdict"] = np.select(
            [blocked[scope].notna(), ~flagged, delta > 0],
            ["not_audited", "no_evidence", "increase"],
            "decrease",
        )
        reason = blocked[scope].mask(significant & ~flagged, f"The change is under {minimum:g}.")
        reason = reason.fillna(
            spending.remarks(experiment_no, impacts[f"{scope}p_value"], p_adjusted)
        )
        constant = reason.isna() & p_adjusted.isna()
        impacts[f"{scope}reason"] = reason.mask(constant, "Nothing varies, so there is no p-value.")
    primary = is_primary(spending.experiments, experiment_no, impacts["metric"])
    impacts = decide(with_level(impacts), primary).assign(doubt=doubt_of(impacts, causes))
    # A result with no verdict already says why.
    stated = impacts["doubt"].where(blocked[""].isna()).map("In doubt: {}".format, "ignore")
    impacts["reason"] = _joined(stated, impacts["reason"], _reading(impacts), impacts["note"])
    stated = stated.where(blocked[PREFIXES["sitewide"]].isna())
    impacts["sitewide_reason"] = _joined(stated, impacts["sitewide_reason"])
    in_doubt = causes.groupby("experiment_no")["doubt"].first().to_dict()
    impacts = with_gate(impacts, groups, fairness, checks, in_doubt, spending)
    return Results(
        designs,
        checks[["experiment_no", *CHECK_COLUMNS]],
        impacts[["experiment_no", *IMPACT_COLUMNS, *DECIDED]],
        fairness,
        in_doubt,
        spending.evidence,
        groups,
    )


def _tests(impacts: pd.DataFrame, blocked: dict[str, pd.Series]) -> list[Tests]:
    """One for each scope. A row's two are adjusted for each other, so the clearer one stands for
    both and has the row's weight. The whole weighs as much as its segments together."""
    p_values = [impacts[f"{scope}p_value"].where(why.isna()) for scope, why in blocked.items()]
    within, sitewide = (each.to_numpy(float) for each in p_values)
    paired = pair(within, sitewide, impacts["scope_correlation"].to_numpy(float))
    site_leads = np.isnan(within) | (paired[1] < paired[0])
    segments = impacts.groupby("experiment_no")["segment"].transform("nunique") - 1
    weight = 1 / segments.mask(impacts["segment"].eq(ALL), 1)
    return [
        Tests(
            "inequality",
            impacts["experiment_no"],
            p_value,
            subject=[impacts["variant"], impacts["metric"]],
            way=[scope, impacts["segment"], impacts["epsilon"], impacts[f"{scope}delta"] > 0],
            weight=weight * leads,
            metric=impacts["metric"],
            paired=pd.Series(adjusted, impacts.index),
        )
        for scope, p_value, adjusted, leads in zip(
            blocked, p_values, paired, (~site_leads, site_leads), strict=True
        )
    ]


def judge_fairness(
    designs: list[Design], fairness: pd.DataFrame, thresholds: Thresholds
) -> pd.DataFrame:
    """Fairness indices that have the budget to themselves."""
    no_checks = pd.DataFrame(columns=["experiment_no", *CHECK_COLUMNS])
    spending = Budget([design.experiment for design in designs], no_checks, thresholds)
    return _with_fairness(spending, [], fairness)[1]


def _with_fairness(
    spending: Budget, tests: list[Tests], rows: pd.DataFrame
) -> tuple[list[Adjusted], pd.DataFrame]:
    """Adjusts `tests` in one family with those of the fairness indices, and judges the latter."""
    blocked = spending.obstacles(rows["experiment_no"], rows["obstacle"])
    index = [rows[name] for name in ("variant", "attribute", "index_name")]
    own = [
        Tests("fairness", rows["experiment_no"], p_value, [*index, of])
        for of, p_value in zip(("gap", "change"), disparities.tests(rows, blocked), strict=True)
    ]
    adjusted = spending.adjust(tests + own)
    p_values = [each.p_value for each in adjusted[len(tests) :]]
    alpha = spending.thresholds.alpha
    return adjusted[: len(tests)], disparities.judged(rows, blocked, p_values, alpha)


def decide(impacts: pd.DataFrame, primary: pd.Series) -> pd.DataFrame:
    """Adds the DECIDED columns. `position` ranks an experiment's impacts, from 0.

    Of flags alike, a primary metric's leads, and then the clearest.
    """
    within, sitewide = (impacts[f"{prefix}verdict"].map(_TELLING) for prefix in PREFIXES.values())
    among = impacts["delta_among_active"]
    keys = impacts[["metric", "variant", "epsilon", "segment"]]
    flagged = np.minimum(within, sitewide) < _TELLING["no_evidence"]
    z_within, z_sitewide = (
        impacts[f"{prefix}delta"] / impacts[f"{prefix}std_error"] for prefix in PREFIXES.values()
    )
    order = pd.concat(
        {
            "unflagged": ~flagged,
            "follows_mean": impacts["follows_mean"].eq(True),
            "verdict": np.minimum(within, sitewide),
            "in_segment": impacts["segment"].ne(ALL),
            "guardrail": ~primary,
            "unclear": -z_within.mask(sitewide < within, z_sitewide).abs().round(6).where(flagged),
            "size": -impacts["sitewide_delta"].fillna(impacts["delta"]).abs(),
            "sitewide": sitewide < within,
            **keys,
        },
        axis="columns",
    )
    ranked = impacts.loc[order.sort_values(list(order)).index]
    return impacts.assign(
        leading_scope=np.where(order["sitewide"], "sitewide", "within"),
        # A decrease is good news only if the equally distributed equivalent got no worse.
        users_lost=gain(impacts, impacts["net_lift"]) < 0,
        driver=np.select(
            [impacts["delta_from_activity"].abs() > among.abs(), among > 0, among <= 0],
            ["activity", "wider", "narrower"],
            np.array(None),
        ),
        position=ranked.groupby("experiment_no").cumcount(),
    )


def _reading(impacts: pd.DataFrame) -> pd.Series:
    """What drives a flagged change, and whether a decrease is good news."""
    driver = (
        impacts["driver"]
        .eq("activity")
        .map(
            {
                True: "Driven by the share of units that are active.",
                False: "Driven by differences among the active units.",
            }
        )
        .where(impacts["verdict"].isin(FLAGS))
    )
    users = impacts["unit_type"].map(plural_of).astype(object)
    lost = impacts["verdict"].eq("decrease") & impacts["users_lost"]
    level = impacts["delta_from_level"].where(impacts["follows_mean"].eq(True))
    follows = level.map("It follows the mean, whose change alone gives {:+.2g}.".format, "ignore")
    rows = impacts["rows_change"].map(
        "The rows behind each value changed by {:+.1%}, which could explain it.".format, "ignore"
    )
    return _joined(
        follows, rows, driver, ("The gap closed because " + users + " lost.").where(lost)
    )


def _joined(*parts: pd.Series) -> pd.Series:
    sentences = zip(*(part.tolist() for part in parts), strict=True)
    texts = [" ".join(text for text in row if isinstance(text, str)) or None for row in sentences]
    return pd.Series(texts, index=parts[0].index, dtype=object)
