"""Deep dives into stored audits: all that are flagged on a day, or one experiment on demand."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from itertools import chain

from ineq_core.audit.dive.analysis import analyse, dive_of
from ineq_core.audit.dive.inputs import Subject, SubjectSums
from ineq_core.audit.dive.model import DeepDive
from ineq_core.audit.experiment import ALL
from ineq_core.errors import IneqError, InputError, listing, suggestion
from ineq_core.report.dive_wording import summarised
from ineq_core.steps.workspace import Workspace
from ineq_core.store import deep_dives as store
from ineq_core.store.runs import Run
from ineq_core.warehouse.dive import sum_subjects
from ineq_core.warehouse.isolation import isolating

log = logging.getLogger("ineq.dive")
progress = logging.getLogger("ineq.progress")

UNREADABLE = "The sources could not be read"


def dive_flagged(workspace: Workspace, *days: date, run: Run | None = None) -> None:
    """Dives into all that is flagged on these days and has no dive. Stores and logs failures.

    What `run` audited is read from its entries.
    """
    subjects = []
    with workspace.database.transaction(snapshot=True) as connection:
        for day in sorted(set(days)):
            rows = store.read_comparisons(connection, day, store.flagged_names(connection, day))
            rows = [row for row in rows if row["unasked"] and not row["done"]]
            subjects += store.read_subjects(connection, day, rows)
    if not subjects:
        return
    progress.info("Diving into %s", listing(sorted({each.experiment for each in subjects}), 3))
    own = [each for each in subjects if run and each.audited_at == run.started_at]
    dives = _stored(workspace, own, run.run_key) if run and own else []
    if others := [each for each in subjects if not run or each.audited_at != run.started_at]:
        dives += _stored(workspace, others)
    failed: dict[str, set[str]] = {}
    for each in dives:
        if each.problem:
            failed.setdefault(each.problem, set()).add(each.experiment)
    for problem, experiments in failed.items():
        progress.warning("A deep dive is missing for %s. %s", listing(sorted(experiments)), problem)


def dive(
    workspace: Workspace,
    experiment: str,
    as_of: date | None = None,
    metric: str | None = None,
    segment: str | None = None,
    epsilon: float | None = None,
) -> list[DeepDive]:
    """Dives anew into the newest audit up to `as_of`, stores the dives and returns them.

    By default it takes every metric for the whole experiment, and the flagged segments.
    """
    with workspace.database.transaction(snapshot=True) as connection:
        day = store.require_audit(connection, experiment, as_of)
        store.read_design(connection, experiment, day).experiment.require_control("a deep dive")
        rows = store.read_comparisons(connection, day, [experiment], epsilon)
        for column, wanted in (("metric", metric), ("segment", segment)):
            known = sorted({row[column] for row in rows})
            if wanted is not None and wanted not in known:
                raise InputError(
                    f"The audit of '{experiment}' as of {day} has no {column} '{wanted}'. "
                    + suggestion(wanted, known)
                )
            rows = [row for row in rows if wanted in (None, row[column])]
        if segment is None:
            rows = [row for row in rows if row["segment"] == ALL or row["unasked"]]
        subjects = store.read_subjects(connection, day, rows)
    progress.info("Diving into %s as of %s", experiment, day)
    dives = _stored(workspace, subjects)
    return sorted(dives, key=lambda d: (d.segment != ALL, d.segment, d.variant, d.metric))


def _stored(
    workspace: Workspace, subjects: list[Subject], run_key: str | None = None
) -> list[DeepDive]:
    dives = list(_dives(workspace, subjects, run_key))
    with workspace.database.transaction() as connection:
        store.save_deep_dives(connection, subjects, dives)
    return dives


def _dives(
    workspace: Workspace, subjects: list[Subject], run_key: str | None
) -> Iterator[DeepDive]:
    possible = []
    for subject in subjects:
        if subject.metric not in workspace.project.of(subject.unit_type).metrics:
            yield from _failed([subject], "The project file no longer has this metric.")
        elif all(comparison.delta is None for comparison in subject.comparisons):
            yield from _failed([subject], None)
        elif workspace.project.metrics[subject.metric].measured_over:
            # Each comparison cuts its arms to one size, so they share no sums.
            possible += [replace(subject, comparisons=[each]) for each in subject.comparisons]
        else:
            possible.append(subject)
    for kind in dict.fromkeys(subject.unit_type for subject in possible):
        yield from _of_one_kind(workspace, [s for s in possible if s.unit_type == kind], run_key)


def _of_one_kind(
    workspace: Workspace, possible: list[Subject], run_key: str | None
) -> Iterator[DeepDive]:
    def sum_up(some: list[Subject]) -> list[DeepDive]:
        own = sources.of(some[0].unit_type)
        found = zip(some, sum_subjects(engine, own, some, run_key), strict=True)
        return [dive for subject, sums in found for dive in _analysed(workspace, subject, sums)]

    def give_up(some: list[Subject], error: IneqError) -> list[DeepDive]:
        return list(_failed(some, f"{UNREADABLE}: {error}".rstrip(".") + "."))

    try:
        with workspace.warehouse() as (engine, sources):
            dives = isolating(sum_up, sorted(possible, key=lambda each: each.metric), give_up)
    except IneqError as error:
        dives = [give_up(possible, error)]
    yield from chain(*dives)


def _analysed(workspace: Workspace, subject: Subject, sums: SubjectSums) -> Iterator[DeepDive]:
    for comparison in subject.comparisons:
        try:
            if comparison.delta is None:
                raise IneqError(comparison.reason)
            yield summarised(analyse(subject, comparison, sums, workspace.project), comparison)
        except IneqError as error:
            yield dive_of(subject, comparison, problem=str(error))
        except Exception:  # Whatever one comparison's totals break, the others are still due.
            log.debug("The dive into %s failed", subject.experiment, exc_info=True)
            yield dive_of(subject, comparison, problem="It cannot be computed from these totals.")


def _failed(subjects: list[Subject], problem: str | None) -> Iterator[DeepDive]:
    """With no problem given, each has the audit's reason for having no delta."""
    for subject in subjects:
        for comparison in subject.comparisons:
            yield dive_of(subject, comparison, problem=problem or comparison.reason)
