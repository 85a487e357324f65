"""Which day a DAG run audits, and whether that day's data has come."""

import logging
from datetime import date, datetime, timedelta, tzinfo

from ineq_core.audit.coverage import Coverage
from ineq_core.audit.experiment import Window
from ineq_core.errors import listing
from ineq_core.steps.workspace import Workspace
from ineq_core.warehouse.catalogue import read_catalogue
from ineq_core.warehouse.source_health import Census

progress = logging.getLogger("ineq.progress")


def day_to_audit(
    given: str | None, logical_date: datetime | None, run_after: datetime, timezone: tzinfo
) -> date:
    """Reads no clock, so a run that is retried or cleared days later keeps its day."""
    if given:
        return date.fromisoformat(given)
    just_ended = run_after.astimezone(timezone).date() - timedelta(days=1)
    if logical_date is None:
        return just_ended
    # Airflow's trigger form and `dags test` fill in the present moment as the logical date.
    return min(logical_date.astimezone(timezone).date(), just_ended)


def done_waiting(workspace: Workspace, as_of: date, began: datetime, now: datetime) -> bool:
    """Whether a scheduled run should go on: the day's data has come, or time is up."""
    project, schedule = workspace.project, workspace.project.schedule
    midnight = datetime.combine(as_of + timedelta(days=1), datetime.min.time(), project.timezone)
    first_look = midnight + timedelta(hours=schedule.delay_hours)
    if now < first_look:
        progress.info("Waiting until %s, as schedule.delay_hours asks", first_look)
        return False
    missing = awaited_metrics(workspace, as_of)
    if missing is None:
        progress.info("No experiment ran on %s, so there is no data to wait for", as_of)
        return True
    if not missing:
        progress.info("Every metric's source has its usual rows for %s", as_of)
        return True
    deadline = max(began, first_look) + timedelta(hours=schedule.wait_hours)
    if now < deadline:
        progress.info(
            "Too few rows for %s in: %s. Waiting until %s", as_of, listing(missing), deadline
        )
        return False
    progress.warning(
        "Still too few rows for %s in: %s. Auditing what is there", as_of, listing(missing)
    )
    return True


def awaited_metrics(workspace: Workspace, day: date) -> list[str] | None:
    """Those whose source lacks its usual rows for the day. None, if no experiment ran on it."""
    with workspace.warehouse() as (engine, sources):
        if not read_catalogue(engine, sources).due(day, late_days=0):
            return None
        days = Census(engine, sources, Window(day, day)).days(search=False)
    return Coverage(workspace.project, days).awaited(day)
