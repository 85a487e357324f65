"""ineq's aggregation beside the literal plan, with equal sums asserted."""

from functools import partial
from statistics import median

from benchmarks.harness import command, project_folder, row, timed, workspace
from benchmarks.literal import assert_equal, literal_plan
from benchmarks.workloads import FIRST_DAY, WORKLOADS
from ineq_core.warehouse.aggregate import aggregate
from ineq_core.warehouse.catalogue import read_catalogue

UNREACHABLE_THRESHOLDS = "thresholds: {min_delta: 1, min_sitewide_delta: 1}"


def side_by_side(folder, workload, engine, *others):
    """Median seconds for ineq, the literal plan and any others, in turns after a warm-up."""
    with workspace(folder, engine) as opened:

        def ours():
            with opened.warehouse() as (running, sources):
                experiments = read_catalogue(running, sources).ended(FIRST_DAY, workload.last_day)
                return aggregate(running, sources, experiments)

        totals = ours()
        literal = partial(literal_plan, opened, [design.experiment for design in totals.designs])
        warm_up, rows = timed(literal)
        assert_equal(totals, rows)
        turns = [
            [timed(work)[0] for work in (ours, literal, *others)] for _ in range(_turns(warm_up))
        ]
    return tuple(median(seconds) for seconds in zip(*turns, strict=True))


def _turns(seconds):
    """Three, and more for a plan so short that the machine's noise would decide."""
    return max(3, min(31, int(15 / seconds)))


def report(what, seconds, baseline, target):
    ratio = baseline / seconds
    verdict = "met" if ratio >= target else "MISSED"
    row(what, f"{seconds:.3g} s", f"{baseline:.3g} s", f"{ratio:.2f}×", f"{target}×", verdict)


def _million(folder, workload):
    """Returns ineq's seconds on Postgres."""
    # One of these A/A experiments is flagged by chance, and a run dives into what it flags.
    quiet = folder / "nothing-flagged.yaml"
    quiet.write_text((folder / "postgres.yaml").read_text() + UNREACHABLE_THRESHOLDS)
    memory = []

    def run(*options):
        memory.append(command(folder, "run", "--as-of", workload.last_day, *options))

    seconds, baseline, whole, unflagged = side_by_side(
        folder, workload, "postgres", run, partial(run, "--config", quiet)
    )
    report("million, Postgres", seconds, baseline, 5)
    report(f"the whole `ineq run` ({max(memory):.0f} MB)", whole, baseline, 4)
    report("with nothing flagged", unflagged, baseline, 4)
    report("million, DuckDB", *side_by_side(folder, workload, "duckdb"), 3)
    on_spark, literal_on_spark = side_by_side(folder, workload, "spark")
    report("million, Spark", on_spark, literal_on_spark, 2)
    report("million, Postgres against the literal plan on Spark", seconds, literal_on_spark, 2)
    return seconds


def main(names=tuple(WORKLOADS)):
    row("workload", "ineq", "literal", "ratio", "target", "")
    taken = {}
    for name in names:
        workload = WORKLOADS[name]
        with project_folder(workload) as folder:
            if name == "million":
                taken[name] = _million(folder, workload)
                continue
            taken[name], baseline = side_by_side(folder, workload, "postgres")
            target = 3 if name == "million-ten-windows" else 1
            report(f"{name}, Postgres", taken[name], baseline, target)
            report(f"{name}, DuckDB", *side_by_side(folder, workload, "duckdb"), 1)
    for name in ("million", "ten-times-the-experiments"):
        if {name, "tenth-of-the-units"} <= set(taken):
            row(
                f"{name} over tenth-of-the-units",
                f"{taken[name] / taken['tenth-of-the-units']:.1f}×",
                "at most 12×",
            )
