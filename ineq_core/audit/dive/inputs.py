"""What a deep dive is asked for, and what leaves the warehouse for it."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import NamedTuple

import numpy as np
import pandas as pd

from ineq_core.audit.comparisons import compared_strata
from ineq_core.audit.experiment import Window
from ineq_core.audit.strata import Design

# Earlier activity is taken over as many days as the window has, up to these.
MAX_DAYS_BEFORE = 28


class Comparison(NamedTuple):
    """A row of `impacts`, as far as a dive needs it."""

    segment: str
    variant: str
    delta: float | None
    unadjusted_delta: float | None
    verdict: str
    reason: str | None
    sitewide_verdict: str


@dataclass(frozen=True)
class Subject:
    """One metric of one audit. Its comparisons share their sums."""

    design: Design
    audited_at: datetime
    metric: str
    epsilon: float
    cap: float | None
    lower_is_better: bool
    comparisons: list[Comparison]

    @property
    def aversion(self) -> float:
        """Its epsilon as `stats` takes it."""
        return -self.epsilon if self.lower_is_better else self.epsilon

    @property
    def experiment(self) -> str:
        return self.design.experiment.name

    @property
    def unit_type(self) -> str | None:
        return self.design.experiment.unit_type

    @property
    def as_of(self) -> date:
        return self.design.experiment.as_of

    @property
    def key(self) -> tuple[str, date]:
        return self.experiment, self.as_of

    @property
    def window(self) -> Window:
        return self.design.experiment.window

    @property
    def days_before(self) -> int:
        return min(self.window.days, MAX_DAYS_BEFORE)


class SubjectSums(NamedTuple):
    """Structured arrays: with thousands of subjects, a frame for each costs more than its dive."""

    histogram: np.ndarray
    """Rows of dive/histogram.sql."""
    groups: np.ndarray
    """Rows of dive/groups.sql, each with its group's `name` and `place`."""
    strata: np.ndarray
    """The usable rows of `compared_strata`."""


def by_subject(
    subjects: list[Subject], histogram: pd.DataFrame, groups: pd.DataFrame
) -> list[SubjectSums]:
    """In both tables, `subject` is a position in `subjects`."""
    counts = histogram.groupby(["subject", "stratum", "arm"], as_index=False)["n"].sum()
    strata = compared_strata(
        [subject.design for subject in subjects],
        counts.rename(columns={"subject": "experiment_no"}).astype(int),
    )
    strata = strata[strata["usable"]].rename(columns={"experiment_no": "subject"})

    def split(table: pd.DataFrame) -> list[np.ndarray]:
        rows = np.asarray(table.sort_values("subject", kind="stable").to_records(index=False))
        return np.split(rows, np.searchsorted(rows["subject"], np.arange(1, len(subjects))))

    return list(map(SubjectSums, split(histogram), split(groups), split(strata)))
