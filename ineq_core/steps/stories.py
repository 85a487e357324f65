"""Stored audits, as pages, reports and exports may show them."""

from collections import defaultdict
from dataclasses import replace
from datetime import date
from typing import Literal

import sqlalchemy as sa

from ineq_core.audit.wording import Row
from ineq_core.config import Project
from ineq_core.errors import InputError, suggestion
from ineq_core.report import MAX_TOLD, TITLE, formats, render_stories
from ineq_core.report.privacy import shown_fairness, shown_impacts
from ineq_core.report.story import Story, gravest_first
from ineq_core.steps.workspace import Workspace
from ineq_core.store import audits
from ineq_core.store.database import execute
from ineq_core.store.deep_dives import read_deep_dives
from ineq_core.store.results import read_view

View = Literal["impacts", "checks", "fairness"]


class NotAudited(InputError):
    """No audit is stored for that experiment or day."""


class Stories:
    """The audits of one day, or of one experiment. The default day is the newest."""

    def __init__(
        self,
        connection: sa.Connection,
        project: Project,
        as_of: date | None = None,
        experiment: str | None = None,
    ) -> None:
        self._connection, self._experiment = connection, experiment
        self._min_units = project.thresholds.min_group_units
        self.days = [] if experiment is None else audits.audited_days(connection, experiment)
        newest = (
            audits.newest_day(connection) if experiment is None else max(self.days, default=None)
        )
        if newest is None:
            raise NotAudited(self._never_audited())
        self.as_of = as_of or newest
        self._audits = audits.read_audits(connection, self.as_of, experiment)
        if not self._audits:
            raise NotAudited(f"There is no audit as of {as_of}. The newest is as of {newest}.")

    def in_brief(self) -> list[Story]:
        parts: dict[tuple[str, View], list[Row]] = defaultdict(list)
        for view in ("impacts", "checks", "fairness"):
            for row in self._read(view):
                parts[row["experiment"], view].append(row)
        return gravest_first(
            Story(name, parts[name, "impacts"], parts[name, "checks"], parts[name, "fairness"], row)
            for row in self._audits
            for name in [row["experiment"]]
        )

    def in_full(self, story: Story) -> Story:
        """With its deep dives and its trend."""
        if not story.focus:
            return story
        days = audits.impact_by_day(self._connection, story.focus)
        dives = read_deep_dives(self._connection, story.focus["experiment"], self.as_of)
        return replace(story, dives=dives, history=shown_impacts(days, self._min_units))

    def export(self, view: View) -> list[Row]:
        rows = shown_fairness(self._read(view))
        return [{name: row[name] for name in row if name != "settings"} for row in rows]

    def _read(self, view: View) -> list[Row]:
        rows: list[Row] = [*read_view(self._connection, view, self.as_of, self._experiment)]
        return shown_impacts(rows, self._min_units) if view == "impacts" else rows

    def _never_audited(self) -> str:
        names = execute(self._connection, "select experiment from headlines where newest").scalars()
        if self._experiment is not None and (known := list(names)):
            return f"'{self._experiment}' was never audited. {suggestion(self._experiment, known)}"
        return "Nothing has been audited yet. Start with `ineq run` or `ineq backfill`."


def write_up(workspace: Workspace, as_of: date | None = None, experiment: str | None = None) -> str:
    """The self-contained HTML report."""
    with workspace.database.transaction(snapshot=True) as connection:
        stored = Stories(connection, workspace.project, as_of, experiment)
        stories = stored.in_brief()
        stories[:MAX_TOLD] = map(stored.in_full, stories[:MAX_TOLD])
    return render_stories(stories, f"{TITLE}, {formats.day(stored.as_of)}")
