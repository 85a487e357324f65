"""A project with its database and its sources: what every step starts from."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from typing import Self

from ineq_core.config import Project
from ineq_core.errors import InputError
from ineq_core.store.database import Database
from ineq_core.store.embedded import EmbeddedPostgres
from ineq_core.store.migrate import migrate
from ineq_core.store.runs import Run
from ineq_core.warehouse.engine import Engine
from ineq_core.warehouse.sources import Sources


@dataclass(frozen=True)
class Workspace:
    project: Project
    database: Database
    shared: tuple[Engine, Sources] | None = None

    @contextmanager
    def warehouse(self) -> Iterator[tuple[Engine, Sources]]:
        """The project's engine and its checked sources. Scratch tables go when this ends."""
        if self.shared and not self.shared[0].failed:
            yield self.shared
            return
        with self.engine() as engine:
            yield engine, Sources(engine)

    @contextmanager
    def sharing_warehouse(self) -> Iterator[Self]:
        """For steps in one process, of which the later can use what the earlier have read."""
        with self.warehouse() as shared:
            yield replace(self, shared=shared)

    def run(self, run_key: str) -> Run:
        return Run.resume(self.database, self.project, run_key)

    def engine(self) -> Engine:
        """A new one, whose sources are not checked yet."""
        match self.project.engine.name:
            case "postgres":
                from ineq_core.warehouse.postgres import PostgresEngine

                return PostgresEngine(self.project, self.database.connect)
            case "duckdb":
                from ineq_core.warehouse.duckdb import DuckDBEngine

                return DuckDBEngine(self.project)
            case "spark":
                try:
                    from ineq_core.warehouse.spark import SparkEngine
                except ModuleNotFoundError:
                    raise InputError(
                        "The spark engine needs the extra: ineq-core[spark]."
                    ) from None
                return SparkEngine(self.project)


@contextmanager
def open_workspace(project: Project, url: str | None = None) -> Iterator[Workspace]:
    """On `url`, else INEQ_WAREHOUSE_URL, else the project's embedded Postgres."""
    url = url or os.environ.get("INEQ_WAREHOUSE_URL")
    with ExitStack() as stack:
        if project.embedded or not url:
            url = stack.enter_context(EmbeddedPostgres.of(project).running())
        database = stack.enter_context(closing(Database(url, project.schema_name)))
        migrate(database)
        yield Workspace(project, database)
