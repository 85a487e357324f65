"""Stored audits, as pages, reports and exports may show them."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from typing import Literal, get_args

import sqlalchemy as sa

from ineq_core.audit.model import Audit, Facts, FairnessIndex, Impact, Row, Rows
from ineq_core.config import Project
from ineq_core.errors import InputError, counted, suggestion
from ineq_core.report.formats import day
from ineq_core.report.html import MAX_TOLD, render_report
from ineq_core.report.privacy import may_name, shown_impacts
from ineq_core.report.story import Story, gravest_first
from ineq_core.steps.workspace import Workspace
from ineq_core.store import lists
from ineq_core.store.audits import (
    audited_days,
    days_between,
    impact_by_day,
    newest_day,
    read_audits,
)
from ineq_core.store.database import execute
from ineq_core.store.deep_dives import read_deep_dives
from ineq_core.store.results import read_view

View = Literal["impacts", "checks", "groups", "fairness"]


class NotAudited(InputError):
    """No audit is stored for that experiment, day or result."""


def shown_audits(
    connection: sa.Connection, project: Project, as_of: date, experiment: str | None = None
) -> list[Audit]:
    """By name."""
    parts: dict[tuple[str, View], list[Row]] = defaultdict(list)
    for view in get_args(View):
        for row in read_view(connection, view, as_of, experiment, decided=True):
            parts[row["experiment"], view].append(row)
    return [
        Audit.of(
            name,
            row["verdict"],
            shown_impacts(parts[name, "impacts"], project.thresholds.min_group_units),
            parts[name, "checks"],
            parts[name, "fairness"],
            Facts.of(row),
            row["doubt"],
            parts[name, "groups"],
        )
        for row in read_audits(connection, as_of, experiment)
        for name in [row["experiment"]]
    ]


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
        self._project, self._min_units = project, project.thresholds.min_group_units
        self.days = [] if experiment is None else audited_days(connection, experiment)
        newest = newest_day(connection) if experiment is None else max(self.days, default=None)
        if newest is None:
            raise NotAudited(self._never_audited())
        self.as_of = as_of or newest
        if not read_audits(connection, self.as_of, experiment):
            raise NotAudited(f"There is no audit as of {as_of}. The newest is as of {newest}.")

    def in_brief(self) -> list[Story]:
        audits = shown_audits(self._connection, self._project, self.as_of, self._experiment)
        return gravest_first(map(Story, audits))

    def about(self, wanted: Row) -> Story:
        """The one experiment in full, with its focus on the result that has these values."""
        [story] = self.in_brief()
        impacts = story.audit.impacts
        for column, value in wanted.items():
            known = sorted({str(getattr(impact, column)) for impact in impacts})
            if not (impacts := [each for each in impacts if getattr(each, column) == value]):
                raise NotAudited(
                    f"The audit of '{self._experiment}' as of {day(self.as_of)} has no result "
                    f"with the {column} '{value}'. {suggestion(str(value), known) * bool(known)}"
                )
        return self.in_full(replace(story, wanted=wanted))

    def in_full(self, story: Story) -> Story:
        """With its deep dives and its trend."""
        if not story.focus:
            return story
        name = story.audit.experiment
        days = impact_by_day(self._connection, name, self.as_of, story.focus)
        history = {row["last_day"]: Impact.of(row) for row in shown_impacts(days, self._min_units)}
        dives = read_deep_dives(self._connection, name, self.as_of)
        return replace(story, dives=dives, history=history)

    def export(self, view: View) -> Rows:
        columns = execute(self._connection, f"select * from {view} limit 0").keys()
        rows: list[Row] = [*read_view(self._connection, view, self.as_of, self._experiment)]
        if view == "impacts":
            rows = shown_impacts(rows, self._min_units)
        elif view == "fairness":
            rows = [row for row in rows if may_name(FairnessIndex.of(row))]
        return Rows((name for name in columns if name != "settings"), rows)

    def _never_audited(self) -> str:
        names = execute(self._connection, "select experiment from headlines where newest").scalars()
        if self._experiment is not None and (known := list(names)):
            return f"'{self._experiment}' was never audited. {suggestion(self._experiment, known)}"
        return "Nothing has been audited yet. Start with `ineq run` or `ineq backfill`."


def write_up(workspace: Workspace, as_of: date | None = None, experiment: str | None = None) -> str:
    """The self-contained HTML report of one day."""
    with workspace.database.transaction(snapshot=True) as connection:
        stored = Stories(connection, workspace.project, as_of, experiment)
        stories = stored.in_brief()
        stories[:MAX_TOLD] = map(stored.in_full, stories[:MAX_TOLD])
        told = {story.audit.experiment for story in stories}
        queued = [] if experiment else lists.queue().rows(connection)
    notes = []
    if days := [row["as_of"] for row in queued if row["experiment"] not in told]:
        notes.append(
            f"The queue also holds {counted(len(days), 'open review')} of experiments with no "
            f"audit on this day. `ineq report --from {min(days)}` includes them."
        )
    return render_report(stories, title_of(stored.as_of), notes)


def write_up_range(
    workspace: Workspace, first: date | None, last: date | None, experiment: str | None = None
) -> str:
    """The same, with each experiment's last audit from `first` to `last`."""
    project = workspace.project
    with workspace.database.transaction(snapshot=True) as connection:
        days = _days(connection, first, last, experiment)
        newest = {name: as_of for as_of, names in days.items() for name in names}
        stored = {name: Stories(connection, project, as_of, name) for name, as_of in newest.items()}
        stories = gravest_first(each.in_brief()[0] for _, each in sorted(stored.items()))
        stories[:MAX_TOLD] = [stored[s.audit.experiment].in_full(s) for s in stories[:MAX_TOLD]]
    title = f"Inequality audits, {day(first or min(days))} to {day(last or max(days))}"
    return render_report(
        stories, title, ["Each experiment is shown by its last audit in these days."]
    )


def day_by_day(
    connection: sa.Connection,
    project: Project,
    first: date | None,
    last: date | None,
    experiment: str | None = None,
) -> Iterator[Stories]:
    for as_of in _days(connection, first, last, experiment):
        yield Stories(connection, project, as_of, experiment)


def title_of(as_of: date) -> str:
    return f"Inequality audit, {day(as_of)}"


def _days(
    connection: sa.Connection, first: date | None, last: date | None, experiment: str | None
) -> dict[date, list[str]]:
    if days := days_between(connection, first or date.min, last or date.max, experiment):
        return days
    whose = f" of '{experiment}'" if experiment else ""
    stored = days_between(connection, date.min, date.max, experiment)
    hint = f"Those stored run from {min(stored)} to {max(stored)}." if stored else "None is stored."
    raise NotAudited(f"There is no audit{whose} in these days. {hint}")
