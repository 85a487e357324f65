"""Reads the assignment log, once for all the later steps of a run."""

import logging

from ineq_core.errors import counted
from ineq_core.steps.workspace import Workspace
from ineq_core.warehouse.entries import enter

progress = logging.getLogger("ineq.progress")


def read_entries(workspace: Workspace, run_key: str) -> None:
    run = workspace.run(run_key)
    experiments = run.get("experiments")
    progress.info("Reading the assignments of %s", counted(len(experiments), "experiment"))
    with workspace.warehouse() as (engine, sources):
        engine.clear_shelf(but=run.recent_others())
        night = None if run.backfill else run.whole_day
        designs, entries = enter(engine, sources, experiments, night)
        engine.shelve(run_key, entries.tables, lasting=not workspace.shared)
    run.put(designs=designs)
