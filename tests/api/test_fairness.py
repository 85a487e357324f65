import io
import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from matplotlib.figure import Figure
from pytest import approx
from typer.testing import CliRunner

import ineq_core as ineq
from ineq_core.cli import app

# ProPublica's published confusion counts for COMPAS.
COMPAS = pd.DataFrame(
    {
        "race": ["Black"] * 4 + ["white"] * 4,
        "label": [0, 0, 1, 1] * 2,
        "decision": [0, 1, 0, 1] * 2,
        "people": [990, 805, 532, 1369, 1139, 349, 461, 505],
    }
)
PEOPLE = COMPAS.loc[COMPAS.index.repeat(COMPAS["people"])].reset_index(drop=True)
COLUMNS = {"attribute": "race", "label": "label", "decision": "decision"}


def values(rows, index_name):
    return {row["group_name"]: row["value"] for row in rows if row["index_name"] == index_name}


def assert_published_rates(rows):
    assert values(rows, "FPR") == approx({"Black": 0.4485, "white": 0.2345}, abs=5e-5)
    assert values(rows, "FNR") == approx({"Black": 0.2799, "white": 0.4772}, abs=5e-5)


def test_compas_from_people_and_from_counts():
    result = ineq.fairness(pl.from_pandas(PEOPLE), **COLUMNS)
    assert_published_rates(result.rows())
    assert result.verdict == "disparity"
    assert "*44.8%" in str(result) and "44.8%" in result._repr_html_()
    counted = ineq.fairness(COMPAS, weight="people", **COLUMNS)
    pd.testing.assert_frame_equal(counted.to_frame(), result.to_frame())
    ax = result.plot(Figure().subplots())
    ax.figure.savefig(io.BytesIO())
    assert ax.lines[0].get_xdata()[0] == approx(1369 / 1901)


def test_the_command_prints_the_columns_of_the_view(company, tmp_path):
    PEOPLE.astype({"label": bool}).to_csv(tmp_path / "compas.csv", sep=";", index=False)
    options = [f"--{role}={name}" for role, name in COLUMNS.items()]
    done = CliRunner().invoke(app, ["fairness", str(tmp_path / "compas.csv"), *options, "--json"])
    rows = json.loads(done.stdout)
    assert_published_rates(rows)
    company.save()
    with company.workspace():
        assert list(rows[0]) == list(company.view("fairness"))


def test_amounts_are_of_recipients_and_counts_of_everyone():
    offers = {
        "age": ["9"] * 100 + ["10"] * 100,
        "amount": [10, None] * 50 + [30] * 100,
        "count": [1, None] * 50 + [2] * 100,
    }
    result = ineq.fairness(offers, attribute="age", amount="amount", count="count")
    overall = (50 * 10 + 100 * 30) / 150
    assert values(result.rows(), "EDPA") == approx({"9": 10 / overall, "10": 30 / overall})
    assert values(result.rows(), "FDPA") == approx({"9": 0.5 / 1.25, "10": 2 / 1.25})
    assert result.notes[0].startswith("50 cells of 'count'")


def test_missing_and_tiny_groups():
    groups = ["a"] * 200 + ["B", " b"] * 100 + [None, ""] * 50 + ["Jane"]
    offers = {"group": groups, "count": np.arange(len(groups)) % 2}
    result = ineq.fairness(offers, attribute="group", count="count")
    assert set(values(result.rows(), "FDPA")) == {"a", "b", "(missing)", "(other)"}
    assert result.verdict == "no_evidence"
    assert "Jane" not in str(result) + result.to_html()


def test_one_group_is_not_a_pass():
    result = ineq.fairness(PEOPLE.assign(race="all"), **COLUMNS)
    assert result.verdict == "not_audited"
    assert "not a pass" in str(result)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"label": "people"}, "row 0 .*'990' is neither yes nor no"),
        ({"decision": None}, "decision's column"),
        ({"label": None, "decision": None}, "Name what to audit"),
        ({"attribute": "rase"}, "Did you mean 'race'"),
        ({"amount": "loss"}, "'-1' is not a number of 0 or more"),
        ({"weight": "share"}, "not a whole number"),
        ({"weight": "crowd"}, "Give from 1 to"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(ineq.InputError, match=message):
        ineq.fairness(COMPAS.assign(loss=-1, share=0.5, crowd=1e12), **COLUMNS | options)


def test_bands_from_pandas_and_crossed_attributes():
    people = PEOPLE.assign(band=pd.cut(PEOPLE.index % 10, [-1, 4, 9]))
    options = {"attribute": ["race", "band"], "settings": {"crossed": [["race", "band"]]}}
    rates = values(ineq.fairness(people, **COLUMNS | options).rows(), "CEOA")
    cell = people[(people["race"] == "white") & (people.index % 10 > 4) & (people["label"] == 1)]
    assert rates["white × (4, 9]"] == approx(cell["decision"].mean())


def test_a_decision_alone_gives_who_got_an_offer():
    offered = [1] * 600 + [0] * 400 + [1] * 200 + [0] * 800
    data = {"group": ["a"] * 1000 + ["b"] * 1000, "offered": offered}
    result = ineq.fairness(data, attribute="group", decision="offered")
    assert result.verdict == "disparity"
    rows = result.fairness.query("index_name == 'FDPA'")
    assert rows["value"].tolist() == pytest.approx([0.6 / 0.4, 0.2 / 0.4])
