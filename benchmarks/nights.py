"""A first night and the next: the aggregation, the whole `ineq run`, and the DAG."""

from datetime import timedelta
from functools import partial

from benchmarks.aggregation import aggregated, fastest_plain_plan, side_by_side
from benchmarks.harness import (
    command,
    cursor_on,
    forget,
    project_folder,
    report,
    report_limit,
    server_memory,
    timed,
    url_of,
    workspace,
)
from benchmarks.workloads import FIRST_DAY
from ineq_core.deploy.airflow import run_dag_once

# Against the plain plan on the same engine, on the first night and the next.
TARGETS = {"postgres": (5, 10), "duckdb": (1, 2), "whole": (4, 7)}
NIGHTS = ("first night", "next night")


def _two_nights(folder, workload, work):
    """What `timed` gives for the last day: from nothing, and after the night before."""
    forget(folder)
    first = timed(partial(work, workload.last_day))
    forget(folder)
    work(workload.last_day - timedelta(1))
    return first, timed(partial(work, workload.last_day))


def _aggregated(folder, workload, engine, day):
    with workspace(folder, engine) as opened:
        return timed(partial(aggregated, opened, workload, day))


def _aggregation(folder, workload, engine):
    """Returns the plain plan's seconds."""
    work = partial(_aggregated, folder, workload, engine)
    seconds, totals = zip(*(found for _, found in _two_nights(folder, workload, work)), strict=True)
    with workspace(folder, engine) as opened:
        baseline, _ = fastest_plain_plan(opened, *totals)
    for night, taken, target in zip(NIGHTS, seconds, TARGETS[engine], strict=True):
        report(f"{engine}, aggregation, {night}", taken, baseline, target)
    return baseline


def _indexed(folder, workload, baseline):
    """The plain plan reads all of the log, and so has no use for the index."""
    with cursor_on(url_of(folder)) as cursor:
        cursor.execute("create index by_time on assignments using brin (assigned_at)")
        forget(folder)
        _aggregated(folder, workload, "postgres", workload.last_day - timedelta(1))
        seconds, _ = _aggregated(folder, workload, "postgres", workload.last_day)
        cursor.execute("drop index by_time")
    report("postgres, aggregation, next night, with an index on time", seconds, baseline, 10)


def _run(folder, day):
    return command(folder, "run", "--as-of", day)


def _whole_run(folder, workload, baseline):
    """Returns the next night's seconds."""
    with server_memory(folder) as samples:
        seconds, memory = zip(*_two_nights(folder, workload, partial(_run, folder)), strict=True)
    for night, taken, target in zip(NIGHTS, seconds, TARGETS["whole"], strict=True):
        report(f"postgres, `ineq run`, {night}", taken, baseline, target)
    report_limit("the server's private memory", round(max(samples)), 2 * 256 * 2, " MB")
    report_limit("Python's memory", round(max(memory)), 1024, " MB")
    return seconds[1]


def _dag(folder, workload, run_seconds):
    """Airflow's own cost is that of a run on a day with no experiment."""
    config, url = folder / "postgres.yaml", url_of(folder)
    dag = partial(run_dag_once, folder / "airflow", config, INEQ_WAREHOUSE_URL=url)
    forget(folder)
    dag(workload.last_day - timedelta(1))
    seconds, _ = timed(partial(dag, workload.last_day))
    idle, _ = timed(partial(dag, FIRST_DAY - timedelta(1)))
    what = f"the DAG's {seconds:.3g} s, less {idle:.3g} s when idle, over `ineq run`"
    report_limit(what, round((seconds - idle) / run_seconds, 2), 1.2, "×")


def night(workload, parts):
    with project_folder(workload) as folder:
        if "postgres" in parts:
            baseline = _aggregation(folder, workload, "postgres")
            if "run" in parts:
                _indexed(folder, workload, baseline)
                _dag(folder, workload, _whole_run(folder, workload, baseline))
        if "duckdb" in parts:
            _aggregation(folder, workload, "duckdb")
        if "spark" in parts:
            report("spark, aggregation", *side_by_side(folder, workload, "spark"), 2)


def one_day(workload):
    """Where everyone enters on the first day, the paper's calendar plan gives the same sums."""
    with project_folder(workload) as folder:
        seconds, _ = timed(partial(_run, folder, workload.last_day))
        with workspace(folder) as opened:
            baseline, _ = fastest_plain_plan(opened, aggregated(opened, workload), calendar=True)
    report("one-day, `ineq run` against the calendar plan", seconds, baseline, 2)
