"""Brings ineq's schema up to date, with the Alembic revisions in `sql/migrations`."""

import threading

import sqlalchemy as sa

from ineq_core.errors import IneqError, InputError
from ineq_core.resources import folder
from ineq_core.store.database import Database, execute, fetch, lock

VERSION_TABLE = "ineq_version"
_MIGRATIONS = folder("sql") / "migrations"
# Alembic keeps the running migration in module globals.
_one_at_a_time = threading.Lock()


def migrate(database: Database) -> None:
    with database.transaction() as connection:
        if _is_current(connection):
            return
    with _one_at_a_time, database.transaction() as connection:
        lock(connection, "migrate")
        _claim_schema(connection, database.schema)
        _upgrade(connection, database.schema)


def _is_current(connection: sa.Connection) -> bool:
    """Spares every command the import of Alembic. A revision's file begins with its number."""
    if not execute(connection, "select to_regclass(:table)", table=VERSION_TABLE).scalar():
        return False
    newest = max(file.name.partition("_")[0] for file in _MIGRATIONS.glob("versions/[0-9]*.py"))
    return execute(connection, f"select * from {VERSION_TABLE}").scalars().all() == [newest]


def _claim_schema(connection: sa.Connection, schema: str) -> None:
    [rights] = fetch(
        connection,
        "select quote_ident(current_user) as role,"
        " has_database_privilege(current_database(), 'create') as may_create,"
        " (select has_schema_privilege(oid, 'create') and has_schema_privilege(oid, 'usage')"
        "  from pg_namespace where nspname = :schema) as may_write",
        schema=schema,
    )
    role = rights["role"]
    if rights["may_write"] is None and rights["may_create"]:
        execute(connection, f'create schema "{schema}"')
    elif not rights["may_write"]:
        fix = (
            f'create schema "{schema}" authorization {role}'
            if rights["may_write"] is None
            else f'alter schema "{schema}" owner to {role}'
        )
        raise InputError(
            f"The role {role} cannot set up the schema {schema}. Have an administrator run: {fix}"
        )


def _upgrade(connection: sa.Connection, schema: str) -> None:
    from alembic import command
    from alembic.config import Config
    from alembic.util import CommandError

    config = Config(attributes={"connection": connection, "version_table": VERSION_TABLE})
    config.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
    try:
        command.upgrade(config, "head")
    except CommandError as error:
        raise IneqError(
            f"The schema {schema} was written by a newer ineq ({error}). Upgrade ineq."
        ) from None
