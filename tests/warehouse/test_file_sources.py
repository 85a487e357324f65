"""Parquet and DuckDB files as the sources of a project."""

import zipfile
from datetime import UTC, datetime

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from ineq_core.errors import InputError
from tests.company import Company, day

on_both = pytest.mark.parametrize(
    "engine", ["duckdb", pytest.param("spark", marks=pytest.mark.spark)]
)


@pytest.fixture
def engine():
    return "duckdb"


@pytest.fixture
def shop(new_database, tmp_path, engine):
    """Units 1 to 200 are in control, and 201 to 400 in treatment. It has no facts yet."""
    shop = Company(new_database(), tmp_path, engine)
    shop.simple("feed", [0] * 200, [0] * 200)
    del shop.rows["activity"]
    return shop


def facts(units, value, on=None):
    return pa.table(
        {"unit_id": units, "day": [on or day(14)] * len(units), "spend": [value] * len(units)}
    )


def write(shop, name, rows, **options):
    (shop.folder / name).parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(rows, shop.folder / name, **options)


def means(shop, **sources):
    """Each metric's mean in both arms."""
    shop.settings["metrics"] = {n: {"source": s, "value": "spend"} for n, s in sources.items()}
    shop.audit()
    rows = shop.view("impacts", segment="(all)").itertuples()
    return {row.metric: (row.mean_control, row.mean_treatment) for row in rows}


@on_both
def test_files_of_different_types_and_hidden_folders(shop):
    write(shop, "facts/part=1/a.parquet", facts(range(1, 201), 1))
    later = facts(range(201, 401), 1.4).select(["spend", "day", "unit_id"])
    for name in ("part=2/b", "_temporary/0/b", ".staging/b", "part=2/.b"):
        write(shop, f"facts/{name}.parquet", later)
    found = means(shop, folder="facts/", pattern="facts/**/*.parquet")
    assert found == dict.fromkeys(["folder", "pattern"], pytest.approx((1, 1.4)))


@on_both
def test_int96_is_utc(shop):
    # In Los Angeles, the first is still on the last day. The second is on the day before the first.
    inside, outside = datetime(2026, 3, 15, 3, tzinfo=UTC), datetime(2026, 3, 1, 3, tzinfo=UTC)
    old = pa.concat_tables([facts(range(1, 401), 1, inside), facts(range(1, 401), 100, outside)])
    write(shop, "facts/old.parquet", old, use_deprecated_int96_timestamps=True)
    write(shop, "facts/new.parquet", facts(range(1, 401), 2, inside))
    shop.settings["timezone"] = "America/Los_Angeles"
    assert means(shop, old="facts/old.parquet", both="facts/") == {"old": (1, 1), "both": (3, 3)}


@on_both
def test_a_column_that_one_file_lacks_is_not_read_as_zeros(shop):
    write(shop, "facts/a.parquet", facts(range(1, 201), 1))
    write(shop, "facts/b.parquet", facts(range(201, 401), 1).rename_columns({"spend": "spent"}))
    shop.settings["metrics"] = {
        "spend": {"source": "facts/", "value": "spend"},
        "rows": {"source": "facts/", "value": "1"},
    }
    shop.audit()
    assert shop.impact("feed", metric="spend").verdict == "not_audited"
    assert shop.impact("feed", metric="rows").mean_treatment == 1


def test_a_file_in_a_select_goes_through_the_reader(shop):
    text = "unit_id;day;spend\n" + "".join(
        f"{n};14.03.2026;{'1.250' if n <= 200 else '2.500'}\n" for n in range(1, 401)
    )
    text = text.replace("\n", ";0,5\n").replace("spend;0,5", "spend;rate")
    (shop.folder / "it's here").mkdir()
    for name in ("orders.csv", "export-from-shop.csv", "it's here/more.csv"):
        (shop.folder / name).write_text(text)
    with zipfile.ZipFile(shop.folder / "orders.zip", "w") as archive:
        archive.writestr("orders.csv", text)
    sources = {
        "bare": "select * from orders",
        "quoted": "select orders.* from 'orders.csv' where 'a.csv' is distinct from 'b.csv'",
        "dotted": "select *, 'a.csv' as origin from orders.csv order by 1, 2",
        "joined": 'select o.* from units join "orders.csv" o using (unit_id)',
        "listed": "from (select 1 as one) as t, 'it''s here/*.csv'",
        "tight": "select unit_id, day, spend/1 as spend from(from'orders.csv')",
        "worded": "export-from-shop.csv",
        "zipped": "orders.zip",
    }
    assert means(shop, **sources) == dict.fromkeys(sources, (1250, 2500))


def test_duckdb_and_json_files(shop):
    shop.save()
    with duckdb.connect(shop.folder / "one.duckdb") as database:
        database.from_arrow(facts(range(1, 401), 1.5)).create("orders")
        database.execute(f"copy orders to '{shop.folder}/events.jsonl'")
    with duckdb.connect(shop.folder / "many.duckdb") as database:
        database.execute("create schema marts")
        database.from_arrow(facts(range(1, 401), 1.5)).create("marts.orders")
        database.from_parquet(str(shop.folder / "assignments.parquet")).create("assignments")
    shop.settings["sources"] = {"assignments": "many.duckdb"}
    sources = {
        "only": "one.duckdb",
        "named": "many.duckdb/marts.orders",
        "as_dbt_writes": '"many"."marts"."orders"',
        "in_sql": "select * from one.orders",
        "lines": "events.jsonl",
    }
    assert means(shop, **sources) == dict.fromkeys(sources, (1.5, 1.5))
    with pytest.raises(InputError, match=r"holds assignments, marts\.orders; name one"):
        means(shop, unclear="many.duckdb")
