"""Spends each experiment's error budget on all its tests together."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ineq_core.audit.checks import WITHHOLDS_VERDICTS
from ineq_core.audit.experiment import ALL
from ineq_core.audit.fairness import verdicts as disparities
from ineq_core.audit.strata import Design
from ineq_core.config import Thresholds
from ineq_core.stats import budget

KINDS = ("data_quality", "increase", "disparity", "decrease")
"""Why an experiment is queued, the gravest first."""
FLAGS = ("increase", "decrease")


@dataclass(frozen=True)
class Results:
    """A judged audit. In every table, `experiment_no` is a position in `designs`."""

    designs: list[Design]
    checks: pd.DataFrame
    impacts: pd.DataFrame
    fairness: pd.DataFrame = field(default_factory=disparities.no_rows)


class Budget:
    """What each experiment may spend at this look, or why it gets no verdict at all."""

    def __init__(self, designs: list[Design], checks: pd.DataFrame, thresholds: Thresholds) -> None:
        self.thresholds = thresholds
        experiments = [design.experiment for design in designs]
        self.share = pd.Series(
            [budget.look_share(e.window.days, e.final, thresholds.min_days) for e in experiments],
            dtype=float,
        )
        failed = checks[checks["severity"].isin(WITHHOLDS_VERDICTS) & checks["segment"].eq(ALL)]
        failed = failed.drop_duplicates("experiment_no").set_index("experiment_no")
        self._failed = pd.Series(
            {
                experiment_no: f"The {name} check failed. {detail.splitlines()[0]}"
                for experiment_no, name, detail in failed[["check_name", "detail"]].itertuples()
            },
            dtype=object,
        )
        early = f"Too early: a running experiment gets verdicts from day {thresholds.min_days}."
        self._early = pd.Series(early, index=self.share.index[self.share == 0], dtype=object)

    def obstacles(self, experiment_no: pd.Series, own: pd.Series) -> pd.Series:
        """For each row, why it is not audited: a failed check, its own obstacle, or its age."""
        failed, early = (
            experiment_no.map(reasons).astype(object) for reasons in (self._failed, self._early)
        )
        return failed.fillna(own.astype(object)).fillna(early)

    def adjust(self, tests: list[tuple[pd.Series, pd.Series]]) -> list[pd.Series]:
        """Takes (audit, p-value) pairs. An adjusted p-value at or under alpha is evidence."""
        experiment_no, p_value = (
            pd.concat(part, ignore_index=True) for part in zip(*tests, strict=True)
        )
        adjusted = (
            (budget.holm(p_value, experiment_no) / experiment_no.map(self.share))
            .clip(upper=1)
            .to_numpy()
        )
        parts = np.split(adjusted, np.cumsum([len(p_value) for _, p_value in tests])[:-1])
        return [pd.Series(part, p.index) for part, (_, p) in zip(parts, tests, strict=True)]


def judge(
    designs: list[Design],
    checks: pd.DataFrame,
    impacts: pd.DataFrame,
    thresholds: Thresholds,
    fairness: pd.DataFrame | None = None,
) -> Results:
    spending = Budget(designs, checks, thresholds)
    experiment_no = impacts["experiment_no"]
    smallest = {"": thresholds.min_delta, "sitewide_": thresholds.min_sitewide_delta}
    blocked = {
        scope: spending.obstacles(experiment_no, impacts[f"{scope}obstacle"]) for scope in smallest
    }
    tests = [
        (experiment_no, impacts[f"{scope}p_value"].where(blocked[scope].isna()))
        for scope in smallest
    ]
    if fairness is None or fairness.empty:
        adjusted, fairness = spending.adjust(tests), disparities.no_rows()
    else:
        adjusted, fairness = _with_fairness(spending, tests, fairness)
    impacts = impacts.assign(alpha=experiment_no.map(spending.share) * thresholds.alpha)
    for (scope, minimum), p_adjusted in zip(smallest.items(), adjusted, strict=True):
        delta, significant = impacts[f"{scope}delta"], p_adjusted <= thresholds.alpha
        flagged = significant & (delta.abs() >= minimum)
        impacts[f"{scope}p_adjusted"] = p_adjusted
        impacts[f"{scope}verdict"] = np.select(
            [blocked[scope].notna(), ~flagged, delta > 0],
            ["not_audited", "no_evidence", "increase"],
            "decrease",
        )
        reason = blocked[scope].mask(significant & ~flagged, f"The change is under {minimum:g}.")
        constant = reason.isna() & p_adjusted.isna()
        impacts[f"{scope}reason"] = reason.mask(constant, "Nothing varies, so there is no p-value.")
    impacts["reason"] = _joined(impacts["reason"], _reading(impacts), impacts["note"])
    return Results(designs, checks, impacts, fairness)


def judge_fairness(
    designs: list[Design], fairness: pd.DataFrame, thresholds: Thresholds
) -> pd.DataFrame:
    """Fairness indices that have the budget to themselves."""
    no_checks = pd.DataFrame(
        columns=["experiment_no", "segment", "check_name", "severity", "detail"]
    )
    return _with_fairness(Budget(designs, no_checks, thresholds), [], fairness)[1]


def _with_fairness(
    spending: Budget, tests: list[tuple[pd.Series, pd.Series]], rows: pd.DataFrame
) -> tuple[list[pd.Series], pd.DataFrame]:
    """Adjusts `tests` in one family with those of the fairness indices, and judges the latter."""
    blocked = spending.obstacles(rows["experiment_no"], rows["obstacle"])
    adjusted = spending.adjust(
        tests + [(rows["experiment_no"], p_value) for p_value in disparities.tests(rows, blocked)]
    )
    alpha = spending.thresholds.alpha
    return adjusted[: len(tests)], disparities.judged(rows, blocked, adjusted[len(tests) :], alpha)


def _reading(impacts: pd.DataFrame) -> pd.Series:
    """What drives a flagged change, and whether a decrease is good news."""
    by_activity = impacts["delta_from_activity"].abs() > impacts["delta_among_active"].abs()
    driver = by_activity.map(
        {
            True: "Driven by the share of units that are active.",
            False: "Driven by differences among the active units.",
        }
    ).where(impacts["verdict"].isin(FLAGS))
    lost = impacts["verdict"].eq("decrease") & users_lost(impacts)
    return _joined(driver, lost.map({True: "The gap closed because users lost."}))


def users_lost(impacts: pd.DataFrame) -> pd.Series:
    """A decrease is good news only if the equally distributed equivalent did not fall."""
    return impacts["equivalent_treatment"] < impacts["equivalent_control"]


def _joined(*parts: pd.Series) -> pd.Series:
    sentences = zip(*(part.tolist() for part in parts), strict=True)
    texts = [" ".join(text for text in row if isinstance(text, str)) or None for row in sentences]
    return pd.Series(texts, index=parts[0].index, dtype=object)
