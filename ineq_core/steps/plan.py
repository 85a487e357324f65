"""Measures a past experiment at several lengths, to plan the next one."""

from dataclasses import dataclass

from ineq_core.audit.experiment import Experiment
from ineq_core.audit.plan import Need, cut_short, needs
from ineq_core.errors import InputError, suggestion
from ineq_core.steps.looks import judged, measured_aside
from ineq_core.steps.workspace import Workspace
from ineq_core.store.audits import audited_days
from ineq_core.warehouse.catalogue import read_catalogue


@dataclass(frozen=True)
class Planned:
    like: Experiment
    units: int
    rows: list[Need]


def plan(workspace: Workspace, like: str, detect: float | None = None) -> Planned:
    """It takes the experiment as of its newest audit, or else as of yesterday."""
    project, thresholds = workspace.project, workspace.project.thresholds
    detect = thresholds.tolerance if detect is None else detect
    if not thresholds.min_delta < detect < 1:
        raise InputError(
            f"--detect is a change of the index, such as 0.005, and cannot be {detect:g}. It must "
            f"be under 1 and above thresholds.min_delta, which is {thresholds.min_delta:g}."
        )
    with workspace.warehouse() as (engine, sources):
        catalogue = read_catalogue(engine, sources)
    if like not in catalogue.names:
        raise InputError(f"There is no experiment '{like}'. {suggestion(like, catalogue.names)}")
    with workspace.database.transaction() as connection:
        as_of = max(audited_days(connection, like), default=project.yesterday())
    experiment = catalogue.experiment(like, as_of)
    experiment.require_control("a plan")
    if experiment.problem:
        raise InputError(f"'{like}' cannot be planned from. {experiment.problem}")
    with measured_aside(workspace, cut_short(experiment)) as run:
        results, enrolment = judged(workspace, run), run.get("enrolment")
    units = results.designs[-1].units
    if not units:
        raise InputError(f"'{like}' has no units in `assignments` by {as_of}. Choose another.")
    return Planned(experiment, units, needs(results, enrolment, detect, thresholds))
