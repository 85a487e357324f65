"""What the stored audits say about which experiments a run must take, or must leave alone."""

from datetime import date, timedelta

import sqlalchemy as sa

from ineq_core.audit.doubt import DAYS_RETRIED
from ineq_core.audit.experiment import Experiment
from ineq_core.audit.metadata import Catalogue
from ineq_core.store.database import execute, fetch

# An experiment that ineq has not seen for so long is history, which is `ineq backfill`'s job.
DAYS_REMEMBERED = 31


def owed_audits(connection: sa.Connection, catalogue: Catalogue, as_of: date) -> list[Experiment]:
    """The ended experiments that have had no final look, or only one in doubt."""
    # The audit before this day decides, so that running the day again takes the same ones.
    newest = fetch(
        connection,
        "select distinct on (experiment) experiment, as_of, last_day, final, doubt from audits"
        " where as_of between :since and :as_of order by experiment, as_of = :as_of, as_of desc",
        since=as_of - timedelta(DAYS_REMEMBERED),
        as_of=as_of,
    )
    owed, declared = [], set(catalogue.names)
    for audit in (row for row in newest if row["experiment"] in declared):
        experiment = catalogue.experiment(audit["experiment"], as_of)
        if not experiment.final or audit["last_day"] < experiment.start:
            continue
        concluded = audit["final"] and audit["last_day"] == experiment.end
        in_time = (as_of - experiment.window.last).days <= DAYS_RETRIED
        if not concluded or (audit["doubt"] and in_time) or audit["as_of"] == as_of:
            owed.append(experiment)
    return owed


def lately_audited(connection: sa.Connection, as_of: date) -> list[str]:
    """The experiments of this day, or else of the last day before it that was audited."""
    names = execute(
        connection,
        "select experiment from audits where as_of = (select max(as_of) from audits"
        " where as_of between :since and :as_of) order by 1",
        since=as_of - timedelta(DAYS_REMEMBERED),
        as_of=as_of,
    )
    return list(names.scalars())
