"""The one result type."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import pandas as pd

from ineq_core.audit.experiment import ALL
from ineq_core.audit.fairness.verdicts import COLUMNS as FAIRNESS_COLUMNS
from ineq_core.audit.findings import gravest_verdicts
from ineq_core.audit.losses import GROUP_COLUMNS, GROUP_DECIDED
from ineq_core.audit.model import Audit
from ineq_core.audit.verdicts import CHECK_COLUMNS, DECIDED, IMPACT_COLUMNS, Results
from ineq_core.config import Thresholds
from ineq_core.report.gate import gate_rows
from ineq_core.report.html import render_report
from ineq_core.report.privacy import shown_impacts
from ineq_core.report.rows import records
from ineq_core.report.story import Story

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from rich.console import RenderableType

View = Literal["impacts", "checks", "fairness", "groups", "gate"]


@dataclass(frozen=True, repr=False, eq=False)
class Result:
    """An audit. Its four tables have the columns of the views of the same names."""

    name: str
    control: str = ALL
    impacts: pd.DataFrame = field(default_factory=pd.DataFrame)
    checks: pd.DataFrame = field(default_factory=pd.DataFrame)
    fairness: pd.DataFrame = field(default_factory=pd.DataFrame)
    notes: tuple[str, ...] = ()
    """What was left out of the input, or filled in."""
    decided: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=DECIDED))
    min_group_units: int = Thresholds().min_group_units
    groups: pd.DataFrame = field(default_factory=pd.DataFrame)
    groups_decided: pd.DataFrame = field(
        default_factory=lambda: pd.DataFrame(columns=GROUP_DECIDED)
    )

    @cached_property
    def _audit(self) -> Audit:
        """As it may be shown."""
        fairness = self.fairness.reindex(columns=list(FAIRNESS_COLUMNS))
        # With no control to compare with, every disparity is a finding.
        fairness["queued"] = fairness["verdict"].eq("disparity") & fairness["group_name"].isna()
        checks, impacts, fairness, groups = (
            table.assign(experiment_no=0, window_rule=None)
            for table in (
                self.checks.reindex(columns=CHECK_COLUMNS),
                self.impacts.reindex(columns=IMPACT_COLUMNS).join(self.decided),
                fairness,
                self.groups.reindex(columns=GROUP_COLUMNS).join(self.groups_decided),
            )
        )
        [verdict] = gravest_verdicts(Results([], checks, impacts, fairness, groups=groups), 1)
        shown = shown_impacts(records(impacts), self.min_group_units)
        return Audit.of(
            self.name, verdict, shown, records(checks), records(fairness), groups=records(groups)
        )

    @property
    def verdict(self) -> str:
        """The gravest of all: data_quality, increase, group_loss, disparity, decrease.

        With no flag it is no_evidence, or not_audited if a comparison or attribute got no verdict.
        """
        return self._audit.verdict

    @property
    def gate(self) -> pd.DataFrame:
        """Can we ship? The rows of `ineq gate`: variant, gate and reason."""
        return pd.DataFrame(gate_rows(self._audit), columns=["variant", "gate", "reason"])

    def to_frame(self) -> pd.DataFrame:
        """A copy of the main table: `impacts` after compare, `fairness` after fairness."""
        return (self.impacts if len(self.impacts) else self.fairness).copy()

    def rows(self, view: View | None = None) -> list[dict[str, Any]]:
        """A table as plain values, with None for a number that does not exist."""
        return records(getattr(self, view) if view else self.to_frame())

    def to_html(self, fragment: bool = False) -> str:
        """The self-contained report: a whole page, or a fragment to put in one."""
        return render_report([Story(self._audit)], f"Audit of {self.name}", self.notes, fragment)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Each change in the index, or each group's rate, with its 95% interval."""
        from ineq_core.report.figure import plot

        return plot(self._audit, ax)

    def __rich__(self) -> "RenderableType":
        from ineq_core.report.terminal.lone_file import describe

        return describe(self._audit, self.control, self.notes)

    def __repr__(self) -> str:
        from ineq_core.report.terminal import as_plain_text

        return as_plain_text(self.__rich__())

    def _repr_html_(self) -> str:
        return self.to_html(fragment=True)
