"""The tables that stay in ineq's schema between nights, under fixed names."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from psycopg2 import errors
from psycopg2.extensions import cursor as Cursor

_TABLES = """
    select cast(cast(oid as regclass) as text) from pg_class
    where relname ~ '^kept_[0-9]+$' and relkind = 'r' and relnamespace = to_regnamespace(%s)
    order by relname
"""
_READERS = """
    select distinct coalesce(cast(cast(nullif(grantee, 0) as regrole) as text), 'public')
    from pg_class, aclexplode(relacl) where oid = cast(%s as regclass) and grantee <> relowner
"""


def take(cursor: Cursor, schema: str, new_name: Callable[[], str]) -> list[str]:
    """Renames them all, or none. Returns their new names."""
    with _alone(cursor, schema) as tables:
        names = [new_name() for _ in tables]
        for table, name in zip(tables, names, strict=True):
            cursor.execute(f"alter table {table} rename to {name.rpartition('.')[2]}")
        return names
    return []


def leave(cursor: Cursor, schema: str, tables: list[str]) -> None:
    with _alone(cursor, schema) as others:
        for table in others:
            cursor.execute(f"drop table {table}")
        for number, table in enumerate(tables):
            # They hold unit ids, which default privileges must not open to the results' readers.
            cursor.execute(_READERS, [table])
            for [role] in cursor.fetchall():
                cursor.execute(f"revoke all on {table} from {role}")
            cursor.execute(f"alter table {table} rename to kept_{number:02}")


@contextmanager
def _alone(cursor: Cursor, schema: str) -> Iterator[list[str]]:
    """One transaction. It gives up on tables that are another role's, or held, as by a backup."""
    with suppress(errors.LockNotAvailable, errors.InsufficientPrivilege), cursor.connection:
        cursor.execute(
            "select pg_advisory_xact_lock(hashtext('ineq kept'), hashtext(%s))", [schema]
        )
        cursor.execute("set local lock_timeout = '2s'")
        cursor.execute(_TABLES, [schema])
        yield [table for [table] in cursor.fetchall()]
