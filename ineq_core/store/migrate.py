"""Brings ineq's schema up to date, with the Alembic revisions in `sql/migrations`."""

import threading

from alembic import command
from alembic.config import Config
from alembic.util import CommandError

from ineq_core.errors import IneqError
from ineq_core.resources import folder
from ineq_core.store.database import Database, execute, fetch, lock

VERSION_TABLE = "ineq_version"
# Alembic keeps the running migration in module globals.
_one_at_a_time = threading.Lock()


def migrate(database: Database) -> None:
    with _one_at_a_time, database.transaction() as connection:
        lock(connection, "migrate")
        # "If not exists" would need the right to create schemas even where this one exists.
        if not fetch(
            connection, "select 1 from pg_namespace where nspname = :n", n=database.schema
        ):
            execute(connection, f'create schema "{database.schema}"')
        config = Config(attributes={"connection": connection, "version_table": VERSION_TABLE})
        config.set_main_option(
            "script_location", str(folder("sql") / "migrations").replace("%", "%%")
        )
        try:
            command.upgrade(config, "heads")
        except CommandError as error:
            raise IneqError(
                f"The schema {database.schema} was written by a newer ineq ({error}). Upgrade ineq."
            ) from None
