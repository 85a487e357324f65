"""`python -m benchmarks.exploring [UNITS]`: the time of the deep dive and of `ineq calibrate`."""

import sys
from contextlib import closing
from datetime import timedelta

from benchmarks.harness import project_folder, row, timed, workspace
from benchmarks.workloads import Workload
from ineq_core.steps.calibrate import calibrate
from ineq_core.steps.deep_dive import dive, dive_flagged
from ineq_core.steps.pipeline import run_audit

# The first days become the time before the experiments, and one treatment widens two metrics.
PLANT = """
    update experiments set start_date = start_date + 14;
    update activity set count_0 = count_0 * count_0 / 2, amount_1 = amount_1 * amount_1 / 4
    where unit_id in (
        select unit_id from assignments
        where experiment = 'experiment_0001' and variant <> 'control'
    )
"""


def main(units=1_000_000):
    workload = Workload(units=units, days=42, rows_per_unit=9)
    with project_folder(workload) as folder, workspace(folder) as opened:
        with closing(opened.database.connect()) as connection:
            connection.autocommit = True
            cursor = connection.cursor()
            cursor.execute(PLANT)
            cursor.execute("vacuum full analyze activity")
            day = workload.last_day
            run_audit(opened, day)
            cursor.execute("delete from ineq.deep_dives returning experiment")
            flagged = [name for (name,) in cursor]
        steps = {
            f"{len(flagged)} flagged comparisons in {len(set(flagged))} experiments": (
                lambda: dive_flagged(opened, day)
            ),
            "nothing flagged": lambda: dive_flagged(opened, day + timedelta(1)),
            f"`ineq dive`, {workload.metrics} metrics": lambda: dive(opened, "experiment_0001"),
            f"`ineq calibrate`, {workload.metrics} metrics": lambda: calibrate(opened, day),
        }
        row(f"{units:,} units, {workload.enrolled:.0%} in each experiment", "seconds")
        row("---", "---")
        for name, step in steps.items():
            row(name, f"{timed(step)[0]:.2f}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
