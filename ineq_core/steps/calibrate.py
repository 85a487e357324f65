"""A/A tests on the user's own units: false alarms, and the smallest detectable delta."""

import logging
from dataclasses import dataclass
from datetime import date, timedelta

from ineq_core.audit.calibration import Calibration, Plan, calibrations
from ineq_core.audit.experiment import Window
from ineq_core.errors import InputError, counted
from ineq_core.stats.clusters import BLOCKS
from ineq_core.stats.rerandomise import MAX_BLOCKS, MAX_REPEATS, Layout
from ineq_core.steps.workspace import Workspace
from ineq_core.store.deep_dives import read_design, require_audit
from ineq_core.warehouse.buckets import sum_buckets
from ineq_core.warehouse.entries import entries_of

progress = logging.getLogger("ineq.progress")

DAYS = 14
MAX_DAYS = 3660
MIN_REPEATS = 100


@dataclass(frozen=True)
class Calibrated:
    window: Window
    whose: str
    """Where the units come from."""
    rows: list[Calibration]


def calibrate(
    workspace: Workspace,
    as_of: date | None = None,
    days: int | None = None,
    experiment: str | None = None,
    size: int | None = None,
    split: float = 0.5,
    repeats: int = 2000,
    seed: int = 0,
) -> Calibrated:
    """Takes an audited experiment's units and window; else `units`, or all who were assigned."""
    _check(days, size, split, repeats, seed)
    project, design = workspace.project, None
    if experiment is None:
        last, days = as_of or project.yesterday(), days or DAYS
    else:
        with workspace.database.transaction(snapshot=True) as connection:
            day = require_audit(connection, experiment, as_of)
            design = read_design(connection, experiment, day)
        if not design.slots:
            problem = design.experiment.problem or "Its log was empty."
            raise InputError(f"'{experiment}' has no units to calibrate on. {problem}")
        last, days = design.experiment.window.last, days or design.experiment.window.days
    if not days <= last.toordinal() < date.max.toordinal():
        raise InputError(f"The days up to {last} run off the calendar. Correct --as-of.")
    window = Window(last - timedelta(days - 1), last)

    kind = design.experiment.unit_type if design else None
    several_kinds, project = bool(project.unit_types), project.of(kind)
    if not project.metrics:
        raise InputError(
            f"No metric has the unit type '{project.unit_type}'. Name another's --experiment."
        )

    with workspace.warehouse() as (engine, all_sources):
        sources = all_sources.of(kind)
        if design:
            whose, rows = f"of {experiment}", entries_of(engine, sources, {0: design}).analysed([0])
        elif sources.units:
            whose, rows = "in `units`", sources.units
        elif several_kinds:
            raise InputError("The log has several kinds of unit. Give --experiment, or `units`.")
        else:
            whose, rows = "in `assignments`", sources.assignments
        progress.info("Summing the units %s into random buckets", whose)
        joined_by = window.closes if rows is sources.units else None
        clusters = design.analysed_clusters if design else 0
        population = engine.keep(
            "calibrate/population",
            rows=rows,
            entered=bool(design),
            opens=window.first,
            joined_by=joined_by,
            seed=seed,
            blocks=BLOCKS if clusters else 0,
        )
        units = engine.count(population)
        if not units:
            raise InputError(f"There are no units {whose} by {last}. Check it, or --as-of.")
        layout = Layout(MAX_BLOCKS, 1) if clusters else Layout.of(units)
        plan = Plan.of(units, size, split, project.thresholds)
        buckets = sum_buckets(engine, sources, population, window, design, layout, seed)
    if clusters:
        whose += f", in {counted(clusters, 'cluster')}"
        plan = Plan.of(units, size, split, project.thresholds, blocks=buckets.filled or clusters)
    elif sources.has_clusters and not design:
        whose += ", each by itself (--experiment deals an experiment's clusters)"
    progress.info("Dealing them into arms %s times", f"{repeats:,}")
    tests = len(project.metrics)
    return Calibrated(window, whose, calibrations(buckets, plan, project, tests, repeats, seed))


def _check(days: int | None, size: int | None, split: float, repeats: int, seed: int) -> None:
    if not 0 < split < 1:
        raise InputError(f"--split is treatment's share, such as 0.05, and cannot be {split:g}.")
    for name, value, least, most in (
        ("days", days, 1, MAX_DAYS),
        ("size", size, 1, 10**12),
        ("repeats", repeats, MIN_REPEATS, MAX_REPEATS),
        ("seed", seed, 0, 2**31 - 1),
    ):
        if value is not None and not least <= value <= most:
            raise InputError(f"--{name} must be from {least:,} to {most:,}, not {value:,}.")
