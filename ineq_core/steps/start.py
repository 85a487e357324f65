"""Chooses the experiments of a run."""

import logging
from datetime import date

from ineq_core.audit.experiment import EARLIEST
from ineq_core.audit.metadata import Catalogue
from ineq_core.config import Project
from ineq_core.errors import InputError, suggestion
from ineq_core.steps.workspace import Workspace
from ineq_core.store.owed import lately_audited, owed_audits
from ineq_core.store.runs import Run
from ineq_core.store.source_faults import LOST_EXPERIMENTS, track_catalogue
from ineq_core.warehouse.campaigns import describe_undeclared, undeclared_offers
from ineq_core.warehouse.catalogue import read_catalogue

progress = logging.getLogger("ineq.progress")


def require_ended(project: Project, day: date) -> None:
    """A part of a day would pass for the whole, and could spend an experiment's final look."""
    if day > (latest := project.yesterday()):
        raise InputError(
            f"{day} has not ended in the project's time zone, {project.timezone}. "
            f"The latest day that can be audited is {latest}."
        )
    if day < EARLIEST:
        raise InputError(f"{day} is before {EARLIEST}, the earliest day that can be audited.")


def start_run(
    workspace: Workspace, as_of: date, experiment: str | None = None, backfill: bool = False
) -> str:
    """Returns the run's key."""
    project = workspace.project
    require_ended(project, as_of)
    with workspace.warehouse() as (engine, sources):
        catalogue = read_catalogue(engine, sources)
        daily = experiment is None and not backfill
        # An empty catalogue is another fault.
        searched = daily and catalogue.names
        offers = undeclared_offers(engine, sources, catalogue.names, as_of) if searched else {}
    with workspace.database.transaction() as connection:
        owed, lately = owed_audits(connection, catalogue, as_of), lately_audited(connection, as_of)
        lost = _lost(catalogue, lately) if experiment is None else []
        if daily:
            track_catalogue(connection, "experiments", as_of, LOST_EXPERIMENTS, lost)
            track_catalogue(connection, "offers", as_of, describe_undeclared(offers), list(offers))
    if offers:
        progress.warning("%s", describe_undeclared(offers))
    if lost:
        progress.warning("%s", LOST_EXPERIMENTS)
    taken = {each.name: each for each in (*owed, *catalogue.due(as_of, project.late_days))}
    due = [taken[name] for name in sorted(taken)] if catalogue.has_variants or not lost else []
    if experiment is not None:
        if experiment not in catalogue.names:
            raise InputError(
                f"There is no experiment '{experiment}'. {suggestion(experiment, catalogue.names)}"
            )
        due = [each for each in due if each.name == experiment]
        if not due:
            end = catalogue.experiment(experiment, as_of).end
            cause = (
                f"ended on {end}; audit it as of that day"
                if end and end < as_of
                else "starts later"
            )
            raise InputError(f"'{experiment}' is not due as of {as_of}: it {cause}.")
    whole_day = as_of if experiment is None else None
    return Run.begin(workspace.database, project, due, whole_day, backfill, lost).run_key


def _lost(catalogue: Catalogue, lately: list[str]) -> list[str]:
    """People remove an experiment or two. When most have gone, a load has failed or is running."""
    if not (catalogue.names and catalogue.has_variants):
        return lately
    gone = sorted(set(lately) - set(catalogue.names))
    return gone if len(gone) > max(2, len(lately) / 2) else []
