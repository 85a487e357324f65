"""What each experiment may spend at this look, and how its tests share that."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from ineq_core.audit.checks import WITHHOLDS_VERDICTS
from ineq_core.audit.experiment import ALL, Experiment
from ineq_core.config import Thresholds
from ineq_core.stats import budget

GROUPS_SHARE = 2 / 9
"""The most that group tests take of a look: 0.01 of the default 0.05, after the checks."""
_WEIGHTS = {"inequality": 1.0, "fairness": 0.5, "groups": 0.1, "gate": 1.0}
EVIDENCE = ["experiment_no", "kind", "metric", "subject", "test", "p_adjusted", "level"]


class Past(NamedTuple):
    """What an experiment's earlier looks leave to this one."""

    finals: int = 0
    """The final looks that were taken before its end moved."""
    seen: int = 0
    """The newest of its days that any look has covered."""
    evidence: Mapping[str, float] = {}
    """The adjusted p-values of the last big look, by test."""
    in_doubt: bool = False
    """Whether that look was taken on data that may not have been whole."""


@dataclass(frozen=True)
class Tests:
    """A p-value for each of some rows. A missing one is no test."""

    kind: Literal["inequality", "fairness", "groups", "gate"]
    experiment_no: pd.Series
    p_value: pd.Series
    subject: Sequence[pd.Series | str]
    """What is tested. Tests that agree in all of these are nearly one, and share one weight."""
    way: Sequence[pd.Series | str] = ()
    """What tells them apart. A result that changes any of this is not carried to the next day."""
    weight: pd.Series | float = 1.0
    """Among the tests of one subject."""
    metric: pd.Series | None = None
    """Whose role the subject takes."""
    paired: pd.Series | None = None
    """The p-value that counts within its subject, if it was adjusted for a twin."""

    def table(self) -> pd.DataFrame:
        subject = self._joined([self.kind, *self.subject])
        return pd.DataFrame(
            {
                "experiment_no": self.experiment_no.astype(int),
                "kind": self.kind,
                "p_value": self.p_value.astype(float),
                "paired": (self.p_value if self.paired is None else self.paired).astype(float),
                "subject": subject,
                "test": self._joined([subject, *self.way]),
                "weight": self.weight,
                "metric": self.metric,
            }
        )

    def _joined(self, parts: list[pd.Series | str]) -> pd.Series:
        first, *others = (pd.Series(part, self.p_value.index).astype(str) for part in parts)
        return first.str.cat(others, sep="\t", na_rep="") if others else first


class Adjusted(NamedTuple):
    p_value: pd.Series
    """At or under alpha, it is evidence."""
    level: pd.Series
    """The p-value that a subject's tests must reach at this look, if nothing else does."""


class Budget:
    """What each experiment may spend at this look, or why it gets no verdict at all."""

    def __init__(
        self,
        experiments: list[Experiment],
        checks: pd.DataFrame,
        thresholds: Thresholds,
        past: Sequence[Past] = (),
    ) -> None:
        self.experiments, self.thresholds = experiments, thresholds
        past = past or [Past()] * len(experiments)
        self.share = pd.Series(
            [
                budget.look_share(e.window.days, e.final, thresholds.min_days, *before[:2])
                for e, before in zip(experiments, past, strict=True)
            ],
            dtype=float,
        )
        checked = np.array([each.weights_confirmed for each in experiments], float)
        self.alpha = self.share * (1 - budget.CHECKS_SHARE * checked) * thresholds.alpha
        """What the tests that queue an experiment may spend at this look."""
        self._carried = {
            (number, test): p_value
            for number, before in enumerate(past)
            for test, p_value in before.evidence.items()
        }
        self._evidence: list[pd.DataFrame] = []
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

    def remarks(
        self, experiment_no: pd.Series, p_value: pd.Series, adjusted: pd.Series
    ) -> pd.Series:
        """Where a test would be significant by itself, why it is no evidence."""
        alpha = self.thresholds.alpha
        stricter = experiment_no[(p_value <= alpha) & (adjusted > alpha)]
        remarks = stricter.map(lambda number: stricter_look(self.experiments[number]))
        return remarks.astype(object).reindex(p_value.index)

    @property
    def evidence(self) -> pd.DataFrame:
        """What this look has found by itself, for later days to carry."""
        return pd.concat(self._evidence, ignore_index=True)

    def adjust(self, tests: list[Tests]) -> list[Adjusted]:
        """Takes all the tests that can queue an experiment, at once."""
        table = pd.concat([each.table() for each in tests], keys=range(len(tests)))
        found = self._shared(table, self.alpha)
        parts = (
            found.reindex(pd.MultiIndex.from_product([[number], each.p_value.index])).droplevel(0)
            for number, each in enumerate(tests)
        )
        return [Adjusted(part["p_value"], part["level"]) for part in parts]

    def apart(self, tests: Tests) -> pd.Series:
        """For tests that queue nothing, and so share an alpha of their own."""
        found = self._shared(tests.table(), self.share * self.thresholds.alpha)
        return found["p_value"].reindex(tests.p_value.index)

    def over_looks(self, tests: Tests) -> pd.Series:
        """For such tests, if each has the whole of that alpha."""
        rows = tests.table().dropna(subset="p_value")
        share = rows["experiment_no"].map(self.share)
        adjusted = self._over_looks(rows, rows["p_value"] / share, share * self.thresholds.alpha)
        return adjusted.reindex(tests.p_value.index)

    def _shared(self, table: pd.DataFrame, at_look: pd.Series) -> pd.DataFrame:
        rows = table.dropna(subset="p_value").reset_index(drop=True)
        family = rows.groupby(["experiment_no", "subject"], sort=False).ngroup()
        among = budget.simes(rows["paired"], rows["weight"], family)
        subjects = rows.groupby(family)[["experiment_no", "kind", "metric"]].first()
        weights, owner = self._weights(subjects), subjects["experiment_no"]
        steps = budget.holm(among.groupby(family).min(), weights, owner)
        own = np.maximum(among * family.map(steps["factor"]), family.map(steps["adjusted"]))
        alpha = rows["experiment_no"].map(at_look)
        level = alpha * family.map(weights / weights.groupby(owner).transform("sum"))
        adjusted = self._over_looks(rows, own * self.thresholds.alpha / alpha, level)
        found = pd.DataFrame({"p_value": adjusted, "level": level})
        return found.set_axis(table.index[table["p_value"].notna()])

    def _over_looks(self, rows: pd.DataFrame, own: pd.Series, level: pd.Series) -> pd.Series:
        """The last big look's result stands, for as long as today's numbers do not gainsay it."""
        self._evidence.append(rows.assign(p_adjusted=own, level=level)[EVIDENCE])
        if self._carried:
            keys = zip(rows["experiment_no"], rows["test"], strict=True)
            carried = np.array([self._carried.get(key, 1.0) for key in keys], float)
            own = np.minimum(own, np.maximum(carried, rows["p_value"]))
        return own.astype(float).clip(upper=1)

    def _weights(self, subjects: pd.DataFrame) -> pd.Series:
        """Primary metrics get at least half of their kind's weight, and groups have a limit."""
        owner, kind = subjects["experiment_no"], subjects["kind"]
        weights = kind.map(_WEIGHTS).astype(float)
        primary = is_primary(self.experiments, owner, subjects["metric"])
        groups = kind.eq("groups")
        share = (weights * primary).groupby([owner, groups]).transform("sum")
        share /= weights.groupby([owner, groups]).transform("sum")
        weights *= (0.5 / share.where(primary, 1 - share)).where(
            share.between(0, 0.5, "neither"), 1
        )
        of_groups, others = (
            (weights * part).groupby(owner).transform("sum") for part in (groups, ~groups)
        )
        most = others * GROUPS_SHARE / (1 - GROUPS_SHARE)
        return weights * (most / of_groups).clip(upper=1).where(groups & (others > 0), 1)


def is_primary(
    experiments: list[Experiment], experiment_no: pd.Series, metric: pd.Series
) -> pd.Series:
    pairs = zip(experiment_no.tolist(), metric.tolist(), strict=True)
    roles = [experiments[number].roles.get(name) for number, name in pairs]
    return pd.Series(roles, experiment_no.index, object).eq("primary")


def last_big_look(experiment: Experiment, min_days: int) -> date | None:
    """Up to its `as_of`, for an experiment that is running."""
    days = budget.last_big(experiment.window.days, min_days)
    return experiment.start + timedelta(days - 1) if days and not experiment.final else None


def next_big_look(experiment: Experiment) -> date | None:
    """The last day that it will cover. It may be the final look."""
    if experiment.final:
        return None
    days = budget.next_big(experiment.window.days)
    return min(experiment.start + timedelta(days - 1), experiment.end or date.max)


def stricter_look(experiment: Experiment) -> str:
    said = "This look is stricter than the interval, as all tests and looks share one budget."
    day = next_big_look(experiment)
    return f"{said} The next big look is as of {day}." if day else said


def may_have_shown(
    evidence: pd.DataFrame, experiments: Mapping[int, Experiment], thresholds: Thresholds
) -> list[int]:
    """Those with an unflagged subject that comes within ten times their last big look's level."""

    def strictness(experiment: Experiment) -> float:
        today, first = experiment.window.days, thresholds.min_days
        big = budget.last_big(today, first) or today
        return budget.look_share(big, False, first) / budget.look_share(today, False, first)

    queuing = evidence[evidence["kind"].ne("gate")]
    best = queuing.groupby(["experiment_no", "subject"])["p_adjusted"].min()
    nearest = best[best > thresholds.alpha].groupby("experiment_no").min()
    return [
        number
        for number, experiment in experiments.items()
        if nearest.get(number, np.inf) <= 10 * thresholds.alpha * strictness(experiment)
    ]
