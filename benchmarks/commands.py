"""Everything else that users call, as whole processes, on a small and a large company."""

from dataclasses import replace

from benchmarks.harness import command, cursor_on, project_folder, row, timed, url_of
from benchmarks.workloads import FIRST_DAY, WORKLOADS, Workload
from ineq_core.deploy.airflow import run_dag_once

# The first two weeks become the time before the experiments, and one treatment widens a metric.
PLANT_AN_EFFECT = """
    update experiments set start_date = start_date + 14;
    update activity set count_0 = count_0 * count_0 / 2
    where unit_id in (
        select unit_id from assignments
        where experiment = 'experiment_0001' and variant <> 'control'
    )
"""
PLANT_A_CAMPAIGN = """
    create table labels as
    select distinct experiment, unit_id, (unit_id % 3 = 0)::integer as label
    from assignments where experiment = 'experiment_0002';
    create table offers as
    select experiment, unit_id, date '2026-01-20' as day, 1 + unit_id % 97 as amount
    from labels where unit_id % 3 = 0 or unit_id % 7 = 0
"""


def _execute(folder, sql):
    with cursor_on(url_of(folder)) as cursor:
        cursor.execute(sql)
        cursor.execute("vacuum analyze")


def _seconds(workload):
    day = workload.last_day
    with project_folder(workload) as folder:

        def ineq(*arguments, **options):
            return timed(lambda: command(folder, *arguments, **options))[0]

        _execute(folder, PLANT_AN_EFFECT)
        yield "`ineq --help`", ineq("--help")
        yield "`ineq validate`", ineq("validate")
        yield "`ineq backfill`", ineq("backfill", "--from", FIRST_DAY, "--to", day)
        yield "`ineq run`, with a flag's deep dive", ineq("run", "--as-of", day)
        yield "`ineq dive`, all metrics", ineq("dive", "experiment_0003")
        yield "`ineq calibrate`", ineq("calibrate", "--as-of", day)
        yield "`ineq review list`", ineq("review", "list")
        yield "`ineq report`", ineq("report")
        yield "`ineq export`", ineq("export", "impacts")
        yield "`ineq digest`", ineq("digest")
        yield "`ineq gate`", ineq("gate", "experiment_0003", exits=(0, 3, 4))
        yield "`ineq plan`", ineq("plan", "--like", "experiment_0003")
        yield "`ineq trend`", ineq("trend", "--from", FIRST_DAY, "--to", day)
        yield "`ineq ledger`", ineq("ledger")
        _execute(folder, PLANT_A_CAMPAIGN)
        yield "`ineq run`, also with a campaign's fairness", ineq("run", "--as-of", day)
        home, config, url = folder / "airflow", folder / "postgres.yaml", url_of(folder)
        dag, _ = timed(lambda: run_dag_once(home, config, day, INEQ_WAREHOUSE_URL=url))
        yield "the same through the DAG, with Airflow's start", dag


def main():
    sizes = [WORKLOADS["small"], Workload(units=100_000)]
    sizes = [replace(each, days=42, rows_per_unit=9) for each in sizes]
    small, large = (dict(_seconds(workload)) for workload in sizes)
    row("seconds", *(f"{w.units:,} units, {w.experiments} experiments" for w in sizes))
    for name in small:
        row(name, f"{small[name]:.1f}", f"{large[name]:.1f}")
