"""The one result type."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

import pandas as pd

from ineq_core.audit.experiment import ALL
from ineq_core.audit.verdicts import KINDS
from ineq_core.report import render_report
from ineq_core.report.offers import panels

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from rich.console import RenderableType

NO_REST = "Site-wide impact needs the rest of the site's units."
View = Literal["impacts", "checks", "fairness"]


@dataclass(frozen=True, repr=False, eq=False)
class Result:
    """An audit. Its three tables have the columns of the views of the same names."""

    name: str
    control: str = ALL
    impacts: pd.DataFrame = field(default_factory=pd.DataFrame)
    checks: pd.DataFrame = field(default_factory=pd.DataFrame)
    fairness: pd.DataFrame = field(default_factory=pd.DataFrame)
    notes: tuple[str, ...] = ()
    """What was left out of the input, or filled in."""

    @property
    def verdict(self) -> str:
        """The gravest of all: data_quality, increase, disparity, decrease, else no_evidence.

        It is not_audited if nothing is flagged and some comparison or attribute got no verdict.
        """
        found = {panel.verdict for panel in panels(self.rows("fairness"))}
        for row in self.rows("impacts"):
            found |= {row["verdict"]} | {row["sitewide_verdict"]} - {"not_audited"}
        if any(row["severity"] == "blocking" for row in self.rows("checks")):
            found.add("data_quality")
        return next(kind for kind in (*KINDS, "not_audited", "no_evidence") if kind in found)

    def to_frame(self) -> pd.DataFrame:
        """A copy of the main table: `impacts` after compare, `fairness` after fairness."""
        return (self.impacts if len(self.impacts) else self.fairness).copy()

    def rows(self, view: View | None = None) -> list[dict[str, Any]]:
        """A table as plain values, with None for a number that does not exist."""
        table = getattr(self, view) if view else self.to_frame()
        return table.astype(object).where(table.notna(), None).to_dict("records")

    def to_html(self, fragment: bool = False) -> str:
        """The self-contained report: a whole page, or a fragment to put in one."""
        return render_report(
            self.rows("impacts"),
            self.rows("checks"),
            self.rows("fairness"),
            title=f"Audit of {self.name}",
            notes=self.notes,
            fragment=fragment,
        )

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Each change in the index, or each group's rate, with its 95% interval."""
        from ineq_core.api.plot import plot

        return plot(self, ax)

    def __rich__(self) -> "RenderableType":
        from ineq_core.api.text import describe

        return describe(self)

    def __repr__(self) -> str:
        from ineq_core.api.text import as_plain_text

        return as_plain_text(self.__rich__())

    def _repr_html_(self) -> str:
        return self.to_html(fragment=True)
