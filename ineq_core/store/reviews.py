"""The review queue."""

from typing import Any

import sqlalchemy as sa

from ineq_core.audit.findings import findings, gravest_kinds
from ineq_core.audit.verdicts import Results
from ineq_core.config import Project
from ineq_core.store.database import execute, fetch
from ineq_core.store.runs import Run


def record_findings(
    connection: sa.Connection, run: Run, results: Results, project: Project
) -> None:
    for audit, kind in gravest_kinds(findings(results)).to_dict().items():
        experiment = results.designs[audit].experiment
        execute(
            connection,
            "insert into reviews (experiment, owner, kind, as_of)"
            " values (:name, :owner, :kind, :as_of) on conflict (experiment) do update"
            " set kind = excluded.kind, as_of = excluded.as_of"
            " where reviews.as_of <= excluded.as_of",
            name=experiment.name,
            owner=experiment.owner,
            kind=kind,
            as_of=experiment.as_of,
        )


def review_queue(connection: sa.Connection) -> list[dict[str, Any]]:
    return fetch(connection, "select * from review_queue order by as_of desc, experiment")
