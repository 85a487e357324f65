"""Chooses the experiments of a run."""

from datetime import date

from ineq_core.errors import InputError, suggestion
from ineq_core.steps.workspace import Workspace
from ineq_core.store.runs import Run
from ineq_core.warehouse.catalogue import read_catalogue


def start_run(
    workspace: Workspace, as_of: date, experiment: str | None = None, backfill: bool = False
) -> str:
    """Returns the run's key."""
    project = workspace.project
    with workspace.warehouse() as (engine, sources):
        catalogue = read_catalogue(engine, sources)
    due = catalogue.due(as_of, project.late_days)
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
    return Run.begin(workspace.database, due, whole_day, backfill).run_key
