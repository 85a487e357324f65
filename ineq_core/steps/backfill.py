"""Audits past experiments, each as of its end."""

import logging
from datetime import date
from typing import NamedTuple

from ineq_core.errors import InputError, counted
from ineq_core.steps.deep_dive import dive_flagged
from ineq_core.steps.pipeline import run_steps
from ineq_core.steps.start import require_ended
from ineq_core.steps.workspace import Workspace
from ineq_core.store.backfills import begin_backfill, end_backfill, still_to_audit
from ineq_core.store.runs import Run
from ineq_core.warehouse.catalogue import read_catalogue

progress = logging.getLogger("ineq.progress")


class Backfilled(NamedTuple):
    ends: list[tuple[str, date]]
    """Every experiment that ended in the range; a restarted one, each time."""
    resumed: int
    """How many of them an interrupted backfill had done."""


def backfill(
    workspace: Workspace, first: date, last: date, restart: bool = False, batch_size: int = 50
) -> Backfilled:
    """Goes on where an interrupted backfill stopped. After a finished one, it starts afresh.

    A batch shares one reading of the assignment log, and is the most that an interruption loses.
    """
    project, database = workspace.project, workspace.database
    if last < first:
        raise InputError(f"--from {first} is after --to {last}. Swap them.")
    require_ended(project, last)
    with workspace.warehouse() as (engine, sources):
        ended = read_catalogue(engine, sources).ended(first, last)
    with database.transaction() as connection:
        begin_backfill(connection, first, last, restart)
        waiting = still_to_audit(connection, project, ended)
    resumed = len(ended) - len(waiting)
    # Experiments that end together share their unit values too, so they go side by side.
    waiting.sort(key=lambda experiment: (experiment.as_of, experiment.start))
    for done in range(0, len(waiting), batch_size):
        batch = waiting[done : done + batch_size]
        # At this level it stays on the screen, above the steps that come and go.
        progress.warning(
            "%s of %s done. Next: %d that ended from %s to %s",
            f"{resumed + done:,}",
            counted(len(ended), "experiment"),
            len(batch),
            batch[0].as_of,
            batch[-1].as_of,
        )
        run = Run.begin(database, project, batch, whole_day=None, backfill=True)
        with workspace.sharing_warehouse() as sharing:
            run_steps(sharing, run.run_key)
            dive_flagged(sharing, *run.published_days(), run=run)
    # An interrupted backfill may have published a batch, and not yet dived into it.
    dive_flagged(workspace, *{each.as_of for each in ended if each not in waiting})
    with database.transaction() as connection:
        end_backfill(connection, first, last)
    return Backfilled([(each.name, each.as_of) for each in ended], resumed)
