"""A run in progress: tasks pass each other its key, and its tables pass through Postgres."""

import io
import secrets
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any, Self

import pandas as pd
import sqlalchemy as sa
from pydantic import TypeAdapter

from ineq_core.audit.experiment import Experiment
from ineq_core.audit.strata import Design
from ineq_core.audit.totals import Totals
from ineq_core.errors import IneqError
from ineq_core.store.database import Database, execute, fetch

_JSON_PARTS: dict[str, TypeAdapter[Any]] = {
    "experiments": TypeAdapter(list[Experiment]),
    "designs": TypeAdapter(list[Design]),
    "conflicts": TypeAdapter(dict[str, int]),
}


@dataclass(frozen=True)
class Run:
    database: Database
    run_key: str
    whole_day: date | None
    backfill: bool
    started_at: datetime

    @classmethod
    def begin(
        cls,
        database: Database,
        experiments: list[Experiment],
        whole_day: date | None,
        backfill: bool,
    ) -> Self:
        with database.transaction() as connection:
            execute(connection, "delete from runs where started_at < now() - interval '7 days'")
            [row] = fetch(
                connection,
                "insert into runs values (:key, :whole_day, :backfill) returning *",
                key=secrets.token_hex(8),
                whole_day=whole_day,
                backfill=backfill,
            )
        run = cls(database, **row)
        run.put(experiments=experiments)
        return run

    @classmethod
    def resume(cls, database: Database, run_key: str) -> Self:
        with database.transaction() as connection:
            rows = fetch(connection, "select * from runs where run_key = :key", key=run_key)
        if not rows:
            raise IneqError(f"Run {run_key} has ended. Start the audit again from its first task.")
        return cls(database, **rows[0])

    def end(self, connection: sa.Connection) -> None:
        execute(connection, "delete from runs where run_key = :key", key=self.run_key)

    def put(self, **parts: Any) -> None:
        """Stores DataFrames, and the few parts that are JSON, all or none."""
        with self.database.transaction() as connection:
            for name, part in parts.items():
                execute(
                    connection,
                    "insert into run_parts values (:key, :name, :content)"
                    " on conflict (run_key, name) do update set content = excluded.content",
                    key=self.run_key,
                    name=name,
                    content=_JSON_PARTS[name].dump_json(part)
                    if name in _JSON_PARTS
                    else part.to_parquet(),
                )

    def get(self, name: str) -> Any:
        with self.database.transaction() as connection:
            content = execute(
                connection,
                "select content from run_parts where run_key = :key and name = :name",
                key=self.run_key,
                name=name,
            ).scalar()
        if content is None:
            raise IneqError(f"Run {self.run_key} has no {name} yet. Run the earlier tasks first.")
        if name in _JSON_PARTS:
            return _JSON_PARTS[name].validate_json(bytes(content))
        return pd.read_parquet(io.BytesIO(content))

    def put_totals(self, totals: Totals) -> None:
        self.put(**vars(totals))

    def totals(self) -> Totals:
        return Totals(**{name: self.get(name) for name in Totals.__dataclass_fields__})
