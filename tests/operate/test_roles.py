"""The least that a warehouse's administrator has to grant."""

import secrets

import pytest

from ineq_core.errors import InputError
from tests.company import END, START, Company, counts
from tests.operate.state import populate
from tests.stories import decide


@pytest.fixture
def reader(company):
    """The company as a role that can read the sources, and not even make temporary tables."""
    populate(company).save()
    role = f"reader_{secrets.token_hex(4)}"
    database = company.sql("select current_database()").iloc[0, 0]
    company.sql(
        f"create role {role} login; revoke all on database {database} from public;"
        f"grant connect on database {database} to {role};"
        f"grant select on all tables in schema public to {role};"
        f"alter role {role} set default_transaction_isolation = 'repeatable read'"
    )
    limited = Company(company.url.replace("//postgres@", f"//{role}@"), company.folder)
    limited.role = role
    return limited


def test_reading_the_sources_and_owning_the_schema_is_enough(company, reader):
    with pytest.raises(InputError, match="Have an administrator run") as refusal:
        reader.audit(save=False)
    company.sql(str(refusal.value).partition("run: ")[2])

    reader.audit(save=False)
    decide(reader, "wider", status="contacted")
    assert reader.cli("backfill", "--from", START, "--to", END).returncode == 0
    assert company.queue() == {"wider": "increase"}
    assert company.sql("select count(*) from ineq.deep_dives").iloc[0, 0] > 0
    owned = company.sql(
        "select distinct relnamespace::regnamespace::text as schema from pg_class"
        " where relowner = %s::regrole",
        reader.role,
    )
    assert set(owned["schema"]) - {"pg_toast"} == {"ineq"}


def test_a_schema_of_another_role_names_the_fix(company, reader):
    company.sql("create schema ineq")
    with pytest.raises(InputError, match=f'alter schema "ineq" owner to {reader.role}'):
        reader.audit(save=False)


def test_a_schema_from_a_newer_version_is_left_alone(company):
    populate(company).audit()
    company.sql("delete from ineq.ineq_version; insert into ineq.ineq_version values ('9999')")
    done = company.cli("run", "--as-of", END)
    assert done.returncode == 1 and "written by a newer ineq" in done.stderr


def test_a_database_that_publishes_all_tables(company):
    company.sql("create publication everything for all tables")
    company.simple("feed", counts(300, 1), counts(300, 2))
    company.audit()
    company.audit(save=False)
    done = company.cli("backfill", "--from", "2026-03-01", "--to", "2026-03-31")
    assert done.returncode == 0, done.stderr
    assert company.impact("feed").n_control == 300
    without_identity = company.sql("""
        select relname from pg_class
        where relnamespace = 'ineq'::regnamespace and relkind = 'r' and relpersistence = 'p'
            and relreplident <> 'f'
            and not exists (select from pg_index where indrelid = pg_class.oid and indisprimary)
    """)
    assert without_identity["relname"].tolist() == []
