"""Stored deep dives."""

from datetime import date

import sqlalchemy as sa

from ineq_core.audit.dive.model import DeepDive
from ineq_core.audit.experiment import ALL
from ineq_core.store.database import fetch


def read_deep_dives(
    connection: sa.Connection, experiment: str, as_of: date | None = None
) -> list[DeepDive]:
    """The dives of the newest audit that has any, up to `as_of`. Whole-experiment ones first."""
    rows = fetch(
        connection,
        """
        select * from deep_dives
        where experiment = :name and as_of = (
            select max(as_of) from deep_dives where experiment = :name and as_of <= :day
        )
        order by segment <> :whole, segment, variant, metric
        """,
        name=experiment,
        day=as_of or date.max,
        whole=ALL,
    )
    return [DeepDive.model_validate(row) for row in rows]
