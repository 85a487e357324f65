"""ineq's aggregation beside the plain plan, with equal sums asserted."""

from dataclasses import replace
from functools import partial
from statistics import median

from benchmarks.baseline import assert_equal, plain_plans
from benchmarks.harness import project_folder, report, report_limit, timed, workspace
from benchmarks.workloads import FIRST_DAY, WORKLOADS
from ineq_core.warehouse.aggregate import aggregate
from ineq_core.warehouse.catalogue import read_catalogue
from ineq_core.warehouse.entries import enter


def aggregated(opened, workload, day=None):
    """With a `day`, as that night's run does it: on what the last one kept, and keeping anew."""
    with opened.warehouse() as (engine, sources):
        catalogue = read_catalogue(engine, sources)
        experiments = (
            catalogue.ended(FIRST_DAY, workload.last_day)
            if workload.backfill
            else catalogue.due(day or workload.last_day, late_days=0)
        )
        designs, entries = enter(engine, sources, experiments, day)
        return aggregate(entries, designs)


def fastest_plain_plan(opened, *totals, **options):
    """Its seconds, and the plan. The sums of all `totals` must be its own."""
    tried = {}
    for plan in plain_plans(opened, totals[0].designs, **options):
        tried[plan], rows = timed(plan)
        for each in totals:
            assert_equal(each, rows)
    plan = min(tried, key=tried.get)
    return tried[plan], plan


def side_by_side(folder, workload, engine):
    """Median seconds for ineq and the plain plan. Short ones take turns, or noise would decide."""
    with workspace(folder, engine) as opened:
        ours = partial(aggregated, opened, workload)
        seconds, totals = timed(ours)
        baseline, plain = fastest_plain_plan(opened, totals)
        again = range(min(8, 2 * int(8 / (seconds + baseline))))
        turns = [(seconds, baseline), *((timed(ours)[0], timed(plain)[0]) for _ in again)]
    return tuple(median(each) for each in zip(*turns, strict=True))


def shape(name):
    """None should be slower than its plain plan."""
    with project_folder(WORKLOADS[name]) as folder:
        for engine in ("postgres", "duckdb", "spark"):
            report(f"{name}, {engine}", *side_by_side(folder, WORKLOADS[name], engine), 1)


def growth():
    """Ten times as much of one thing, on Postgres."""
    base = replace(WORKLOADS["small"], units=40_000, experiments=20, metrics=4)

    def seconds(workload):
        with project_folder(workload) as folder, workspace(folder) as opened:
            return min(timed(partial(aggregated, opened, workload))[0] for _ in range(2))

    once = seconds(base)
    for what, grown in {
        "units": {"units": 10 * base.units},
        "experiments": {"experiments": 10 * base.experiments},
        "metrics": {"metrics": 10 * base.metrics},
        "days": {"days": 10 * base.days, "rows_per_unit": 10 * base.rows_per_unit},
    }.items():
        report_limit(f"ten times the {what}", seconds(replace(base, **grown)) / once, 12, "×")
