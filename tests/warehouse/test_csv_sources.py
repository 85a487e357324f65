"""A DuckDB project over CSV files."""

from datetime import date

import pytest

from ineq_core.config import load_project
from ineq_core.errors import InputError
from ineq_core.warehouse import csv_sources
from ineq_core.warehouse.aggregate import aggregate
from ineq_core.warehouse.catalogue import read_catalogue
from ineq_core.warehouse.duckdb import DuckDBEngine
from ineq_core.warehouse.entries import enter
from ineq_core.warehouse.sources import Sources

PROJECT = """
engine: duckdb
window: calendar
metrics:
  spend: {source: activity, value: spend}
  visits: {source: activity, value: visits}
"""
FILES = {
    "ineq.yaml": PROJECT,
    "experiments.csv": "experiment,owner,start_date,end_date,control\n"
    "1.10,,2024-02-01,2024-02-13,0",
    "variants.csv": "experiment,variant,weight\n1.10,0,0.5\n1.10,1,0.5",
    "assignments.csv": "experiment,unit_id,variant,assigned_at\n"
    "1.10,007,0,2024-02-01T09:00Z\n1.10,7,1,2024-02-14T01:00+02:00\n1.10,8,1,2024-02-14T01:00Z",
    "activity.csv": "unit_id,day,spend,visits\n007,2024-02-01,1234.5,1\n7,2024-02-13,2,3",
}
TOTALS = {("spend", 0): 1234.5, ("spend", 1): 2, ("visits", 0): 1, ("visits", 1): 3}


@pytest.fixture
def totals(tmp_path):
    def sum_up(changes):
        for name, content in (FILES | changes).items():
            (tmp_path / name).write_text(content, encoding="utf-8")
        with DuckDBEngine(load_project(tmp_path / "ineq.yaml")) as engine:
            sources = Sources(engine)
            due = read_catalogue(engine, sources).due(date(2024, 2, 14), 2)
            designs, entries = enter(engine, sources, due)
            return aggregate(entries, designs)

    return sum_up


def by_arm(totals):
    return totals.sums.set_index(["metric", "arm"])["x"].to_dict()


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {
            "activity.csv": "\ufeffActivity\r\n\r\nUnit ID;Day;Spend ;VISITS\r\n"
            "007;01/02/2024;1.234,5;TRUE\r\n;;;\r\n7;13/02/2024;2;3\r\nTotal;;1.236,5;4\r\n",
            "variants.csv": "experiment;variant;weight\n1.10;0;0,5\n1.10;1;0,5",
        },
        {
            "ineq.yaml": PROJECT.replace("activity", "part-*.csv"),
            "part-1.csv": "unit_id,day,spend,visits\n007,2024-02-01,1234.5,1",
            "part-2.csv": "day,unit_id,spend,visits\n2024-02-13,7,2,3",
            "part-3.csv": "unit_id,day,spend,visits\n",
        },
        {
            "ineq.yaml": PROJECT.replace(
                "activity",
                """'select "Buyer ID" as unit_id, spend, visits, strptime(cast(paid as text),"""
                """ [''%d/%m/%Y'', ''%Y-%m-%d'']) as day from orders'""",
            ),
            "orders.csv": "Buyer ID,paid,spend,visits\n007,01/02/2024,1234.5,1\n7,12/02/2024,2,3",
        },
    ],
    ids=["clean", "from a spreadsheet", "several files", "own select"],
)
def test_the_clean_files_totals(totals, changes):
    found = totals(changes)
    assert by_arm(found) == TOTALS
    assert found.units["n"].tolist() == [1, 1]


def test_day_and_month_are_not_guessed(totals):
    with pytest.raises(InputError, match=r"activity.csv, column 'day', row 2: the cell may"):
        totals({"activity.csv": "unit_id,day,spend,visits\n7,01/02/2024,1,1"})


def test_a_bad_cell_stops_only_its_metric(totals):
    found = totals({"activity.csv": FILES["activity.csv"].replace("1234.5", "it's 5")})
    errors = found.series.set_index("metric")["error"].dropna().to_dict()
    assert list(errors) == ["spend"]
    assert "column 'spend', row 2: the cell is not a number" in errors["spend"]
    assert by_arm(found)["visits", 1] == 3


def test_a_bad_date_stops_only_its_experiment(totals):
    found = totals({"experiments.csv": FILES["experiments.csv"] + "\nother,,soon,,0"})
    assert by_arm(found) == TOTALS
    assert "start_date is not a date" in found.designs[1].experiment.problem


def test_each_file_is_parsed_once(totals, monkeypatch):
    parsed, read = [], csv_sources.read_file
    monkeypatch.setattr(
        csv_sources, "read_file", lambda path, *more: parsed.append(path.name) or read(path, *more)
    )
    twice = PROJECT.replace("activity, value: v", "select * from activity, value: v")
    assert by_arm(totals({"ineq.yaml": twice})) == TOTALS
    assert sorted(parsed) == sorted(name for name in FILES if name.endswith(".csv"))
