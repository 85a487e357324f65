"""ineq's aggregation beside the plain plan, with equal sums asserted."""

from statistics import median

from benchmarks.baseline import assert_equal, plain_plans
from benchmarks.harness import command, project_folder, row, timed, workspace
from benchmarks.night import Night
from benchmarks.workloads import FIRST_DAY, WORKLOADS
from ineq_core.warehouse.aggregate import aggregate
from ineq_core.warehouse.catalogue import read_catalogue
from ineq_core.warehouse.entries import enter

ALL_WORKLOADS = {"night": Night(), **WORKLOADS}
# Against the plain plan on the same engine. Any other workload should only be no slower.
NIGHT_TARGETS = {"postgres": 5, "duckdb": 1, "spark": 2}


def side_by_side(folder, workload, engine, *others):
    """Median seconds for ineq, the faster plain plan and any others, in turns after a warm-up."""
    with workspace(folder, engine) as opened:

        def ours():
            with opened.warehouse() as (running, sources):
                catalogue = read_catalogue(running, sources)
                experiments = (
                    catalogue.ended(FIRST_DAY, workload.last_day)
                    if workload.backfill
                    else catalogue.due(workload.last_day, late_days=0)
                )
                designs, entries = enter(running, sources, experiments)
                return aggregate(entries, designs)

        totals, tried = ours(), {}
        for plan in plain_plans(opened, [design.experiment for design in totals.designs]):
            tried[plan], rows = timed(plan)
            assert_equal(totals, rows)
        plain = min(tried, key=tried.get)
        turns = [
            [timed(work)[0] for work in (ours, plain, *others)] for _ in range(_turns(tried[plain]))
        ]
    return tuple(median(seconds) for seconds in zip(*turns, strict=True))


def _turns(seconds):
    """Three, and more for a plan so short that the machine's noise would decide."""
    return max(3, min(31, int(15 / seconds)))


def report(what, seconds, baseline, target):
    ratio = baseline / seconds
    verdict = "met" if ratio >= target else "MISSED"
    row(what, f"{seconds:.3g} s", f"{baseline:.3g} s", f"{ratio:.2f}×", f"{target}×", verdict)


def _night(folder, workload):
    for engine, target in NIGHT_TARGETS.items():
        memory = []

        def run(engine=engine, memory=memory):
            options = "--as-of", workload.last_day, "--config", f"{engine}.yaml"
            memory.append(command(folder, "run", *options))

        seconds, baseline, whole = side_by_side(folder, workload, engine, run)
        report(f"night, {engine}", seconds, baseline, target)
        row(f"the whole `ineq run` ({max(memory):.0f} MB)", f"{whole:.3g} s")


def main(names):
    row("workload", "ineq", "plain plan", "ratio", "target", "")
    taken = {}
    for name in names:
        workload = ALL_WORKLOADS[name]
        with project_folder(workload) as folder:
            if name == "night":
                _night(folder, workload)
                continue
            taken[name], baseline = side_by_side(folder, workload, "postgres")
            report(f"{name}, postgres", taken[name], baseline, 1)
            report(f"{name}, duckdb", *side_by_side(folder, workload, "duckdb"), 1)
    for name in ("million", "ten-times-the-experiments"):
        if {name, "tenth-of-the-units"} <= set(taken):
            row(
                f"{name} over tenth-of-the-units",
                f"{taken[name] / taken['tenth-of-the-units']:.1f}×",
                "at most 12×",
            )
