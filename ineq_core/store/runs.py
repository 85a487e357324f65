"""A run in progress: tasks pass each other its key, and its tables pass through Postgres."""

import hashlib
import io
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any, Self

import pandas as pd
import sqlalchemy as sa
from pydantic import TypeAdapter

from ineq_core.audit.experiment import Experiment
from ineq_core.audit.strata import Design
from ineq_core.audit.totals import Totals
from ineq_core.config import Project
from ineq_core.errors import IneqError, InputError
from ineq_core.store.database import Database, execute, fetch

KEPT_FOR = "interval '7 days'"
_START_AGAIN = "To audit its day again, clear the whole DAG run or start a new one."
_JSON_PARTS: dict[str, TypeAdapter[Any]] = {
    "experiments": TypeAdapter(list[Experiment]),
    "designs": TypeAdapter(list[Design]),
    "spared": TypeAdapter(list[str]),
    "conflicts": TypeAdapter(dict[str, int]),
}


class AlreadyPublished(InputError):
    def __init__(self) -> None:
        super().__init__(f"This run has published its results. {_START_AGAIN}")


def audit_settings(project: Project) -> tuple[str, str]:
    """The settings that shape results: an id for them, and their JSON."""
    settings = project.model_dump_json(by_alias=True, exclude={"alerts", "schedule", "engine"})
    return hashlib.sha256(settings.encode()).hexdigest()[:16], settings


@dataclass(frozen=True)
class Run:
    database: Database
    run_key: str
    whole_day: date | None
    backfill: bool
    started_at: datetime
    settings_id: str
    published: bool

    @classmethod
    def begin(
        cls,
        database: Database,
        project: Project,
        experiments: list[Experiment],
        whole_day: date | None,
        backfill: bool,
        spared: Sequence[str] = (),
    ) -> Self:
        """The stored results of the `spared` experiments stay, even in a `whole_day`."""
        with database.transaction() as connection:
            execute(connection, f"delete from runs where started_at < now() - {KEPT_FOR}")
            [row] = fetch(
                connection,
                "insert into runs (run_key, whole_day, backfill, settings_id)"
                " values (:key, :whole_day, :backfill, :settings_id) returning *",
                key=secrets.token_hex(8),
                whole_day=whole_day,
                backfill=backfill,
                settings_id=audit_settings(project)[0],
            )
        run = cls(database, **row)
        run.put(experiments=experiments, spared=list(spared))
        return run

    @classmethod
    def find(cls, database: Database, run_key: str) -> Self:
        with database.transaction() as connection:
            rows = fetch(connection, "select * from runs where run_key = :key", key=run_key)
        if not rows:
            raise InputError(f"Run {run_key} is unknown, or over a week old. {_START_AGAIN}")
        return cls(database, **rows[0])

    @classmethod
    def resume(cls, database: Database, project: Project, run_key: str) -> Self:
        """The run, for a step that adds to it."""
        run = cls.find(database, run_key)
        if run.published:
            raise AlreadyPublished
        if run.settings_id != audit_settings(project)[0]:
            raise InputError(f"The project file has changed since this run began. {_START_AGAIN}")
        return run

    def end(self, connection: sa.Connection) -> None:
        """Part of the transaction that publishes, so of two attempts only one commits."""
        if not execute(
            connection,
            "update runs set published = true where run_key = :key and not published",
            key=self.run_key,
        ).rowcount:
            raise AlreadyPublished
        execute(connection, "delete from run_parts where run_key = :key", key=self.run_key)

    def recent_others(self) -> list[str]:
        """The keys of the other runs that may still want their entries."""
        with self.database.transaction() as connection:
            keys = execute(
                connection,
                "select run_key from runs"
                " where run_key <> :key and started_at > now() - interval '1 day'",
                key=self.run_key,
            )
            return list(keys.scalars())

    def published_days(self) -> list[date]:
        """The days whose stored results are this run's."""
        with self.database.transaction() as connection:
            days = execute(
                connection,
                "select distinct as_of from audits where audited_at = :started_at order by 1",
                started_at=self.started_at,
            )
            return list(days.scalars())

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
