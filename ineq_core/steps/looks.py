"""Judges what a run has measured, given the looks that came before it."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from ineq_core.audit.budget import Past, last_big_look, may_have_shown
from ineq_core.audit.experiment import Experiment
from ineq_core.audit.verdicts import Results, judge
from ineq_core.errors import counted
from ineq_core.steps.entries import read_entries
from ineq_core.steps.fairness import count_offers, index_fairness
from ineq_core.steps.inequality import check_quality, compare_quality, estimate_impacts, sum_powers
from ineq_core.steps.workspace import Workspace
from ineq_core.store.looks import read_past, record_looks
from ineq_core.store.runs import Run

progress = logging.getLogger("ineq.progress")

MEASURES = (
    read_entries,
    sum_powers,
    count_offers,
    check_quality,
    estimate_impacts,
    index_fairness,
)


def take_look(workspace: Workspace, run: Run) -> Results:
    """A big look that no run took is made up first, on the window that ends on its own date.

    That reads the sources again, so a run of a whole day does it only where a flag is in reach,
    or where the look was in doubt and the data is whole again: else its verdicts would be carried.
    """
    experiments, thresholds = run.get("experiments"), workspace.project.thresholds
    past, missed = _past(workspace, experiments)
    results = judged(workspace, run, past)
    if run.whole_day:
        near = may_have_shown(results.evidence, {n: experiments[n] for n in missed}, thresholds)
        missed = [n for n in missed if n in near or (past[n].in_doubt and n not in results.doubts)]
    if not missed:
        return results
    _make_up(workspace, [experiments[number] for number in missed])
    return judged(workspace, run, _past(workspace, experiments)[0])


def _make_up(workspace: Workspace, experiments: list[Experiment]) -> None:
    project = workspace.project
    progress.info("Taking the last big look of %s", counted(len(experiments), "experiment"))
    earlier = [
        Experiment(
            **each.model_dump() | {"as_of": last_big_look(each, project.thresholds.min_days)}
        )
        for each in experiments
    ]
    with measured_aside(workspace, earlier) as run:
        results = judged(workspace, run, _past(workspace, earlier)[0])
    with workspace.database.transaction() as connection:
        record_looks(connection, results, project)


@contextmanager
def measured_aside(workspace: Workspace, experiments: list[Experiment]) -> Iterator[Run]:
    """A run that publishes nothing, and so does not wait for Great Expectations to load."""
    run = Run.begin(workspace.database, workspace.project, experiments, None, backfill=True)
    with workspace.sharing_warehouse() as sharing:
        for step in MEASURES:
            (compare_quality if step is check_quality else step)(sharing, run.run_key)
    yield run
    with workspace.database.transaction() as connection:
        run.end(connection)


def _past(workspace: Workspace, experiments: list[Experiment]) -> tuple[list[Past], list[int]]:
    with workspace.database.transaction(snapshot=True) as connection:
        return read_past(connection, experiments, workspace.project)


def judged(workspace: Workspace, run: Run, past: Sequence[Past] = ()) -> Results:
    designs, checks, impacts, fairness = map(run.get, ("designs", "checks", "impacts", "fairness"))
    thresholds, groups = workspace.project.thresholds, run.get("lifts")
    return judge(designs, checks, impacts, thresholds, fairness, past=past, groups=groups)
