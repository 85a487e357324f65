"""Keeps the site's trend and the ledger of launches current, and reads them."""

import logging
from collections import defaultdict
from collections.abc import Iterable
from datetime import date

import sqlalchemy as sa

from ineq_core.audit import ledger, trend
from ineq_core.audit.coverage import Coverage
from ineq_core.audit.experiment import Window
from ineq_core.audit.measured import Measurement
from ineq_core.audit.trend import GRAINS, Grain, Period, SiteIndex
from ineq_core.config import Project, Series
from ineq_core.errors import InputError, counted
from ineq_core.report.site import Site
from ineq_core.steps.workspace import Workspace
from ineq_core.store import site as store
from ineq_core.store.runs import Run
from ineq_core.warehouse.source_health import Census
from ineq_core.warehouse.trend import sum_site

progress = logging.getLogger("ineq.progress")

MAX_YEARS = 20


class NoSite(InputError):
    def __init__(self) -> None:
        super().__init__("The site's trend needs the `units` source. Set sources.units.")


def update_site(workspace: Workspace, run: str) -> None:
    """The nightly task, up to the day of the run with this key."""
    as_of = Run.find(workspace.database, run).whole_day
    with workspace.sharing_warehouse() as sharing:
        update_ledger(sharing)
        try:
            update_trend(sharing, GRAINS, days_of(workspace.project, None, as_of))
        except NoSite as error:
            progress.info("%s", error)


def days_of(project: Project, first: date | None, last: date | None) -> Window:
    """Days that are over: by default, the twelve months before this one and its days so far."""
    last = min(last or date.max, project.yesterday())
    if last.year <= 1900 or (first and last.year - first.year > MAX_YEARS):
        raise InputError(f"A range is at most {MAX_YEARS} years long, and ends after 1900.")
    if first and first > last:
        raise InputError(f"The range begins on {first}, after its last day that is over, {last}.")
    return Window(first or trend.year_to(last).first, last)


def update_trend(
    workspace: Workspace, grains: Iterable[Grain], days: Window, anew: bool = False
) -> None:
    """Computes the periods that are missing or can still change, or `anew` all of them."""
    project, today = workspace.project, workspace.project.yesterday()
    with workspace.database.transaction() as connection:
        stored = {each.key: each for each in store.read_indices(connection, days)}
    due: dict[Period, list[Series]] = defaultdict(list)
    for period in (period for grain in grains for period in trend.periods(grain, days)):
        for series in trend.trended(project):
            old = stored.get((period, series))
            if anew or not (old and old.settled(project)):
                due[period].append(series)
    if not due:
        progress.info("The site's trend is current")
        return

    with workspace.warehouse() as (engine, sources):
        if not any(sources.of(kind).units for kind in project.kinds):
            raise NoSite
        progress.info("Computing the site's index for %s", counted(len(due), "period"))
        span = Window(min(each.first for each in due), days.last)
        coverage = Coverage(project, Census(engine, sources, span).days())
        for period, wanted in due.items():
            metrics = list(dict.fromkeys(each.metric for each in wanted))
            empty, doubts = _health(coverage.measure(period.window, days.last, metrics))
            metrics = [metric for metric in metrics if metric not in empty]
            sums = sum_site(engine, sources, period.window, metrics) if metrics else {}
            indices = []
            for each in wanted:
                found = {}
                if each in sums:
                    aversion = project.metrics[each.metric].aversion(each.epsilon)
                    found = trend.figures(sums[each], aversion, project.thresholds.min_units)
                    found["doubt"] = doubts.get(each.metric)
                known = *each, trend.definition(project, each.metric), today
                indices.append(SiteIndex(period.first, period.grain, *known, **found))  # type: ignore[arg-type]
            with workspace.database.transaction() as connection:
                store.save_indices(connection, indices)


def _health(checks: Iterable[Measurement]) -> tuple[set[str], dict[str, str]]:
    """The metrics whose source has no rows, and why others are in doubt."""
    measured = {each.check_name: each for each in checks}
    empty = set(measured.pop("empty_sources").metrics or ())
    return empty, {name: each.detail for each in measured.values() for name in each.metrics or ()}


def update_ledger(workspace: Workspace) -> None:
    """`shipped` is filled in after an experiment's last audit, so it is read anew each time."""
    project = workspace.project
    with workspace.warehouse() as (engine, sources):
        columns, rows = engine.fetch("launches", rows=sources.catalogue["experiments"])
    if not rows:  # it may be reloading
        return
    launches = ledger.launches(dict(zip(columns, row, strict=True)) for row in rows)
    with workspace.database.transaction() as connection:
        results = store.last_results(connection) if launches else []
        entries = ledger.entries(launches, results, project.series, project.yesterday())
        store.replace_ledger(connection, entries)
    progress.info("Launches in the ledger: %d", len(launches))


def read_site(
    connection: sa.Connection,
    project: Project,
    grain: Grain,
    days: Window,
    launched: Window | None = None,
) -> Site:
    """By default with the launches of the same days."""
    indices = [each for each in store.read_indices(connection, days) if each.grain == grain]
    entries = store.read_ledger(connection, launched or days)
    return Site.of(project.series, grain, days, indices, entries)
