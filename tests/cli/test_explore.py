"""`ineq dive`, `ineq epsilon` and `ineq calibrate`, as a user runs them."""

import json
import subprocess
import sys

import pyarrow as pa
import pytest
import yaml

from ineq_core.config import parse_project
from ineq_core.demo.company import SETTINGS, simulate
from ineq_core.warehouse.postgres import create_table
from tests.company import END, counts


def epsilon(*arguments, typed=""):
    command = [sys.executable, "-m", "ineq_core", "epsilon", *arguments]
    return subprocess.run(command, input=typed, capture_output=True, text=True, check=False)


def test_the_choices_end_in_a_line_for_the_project_file():
    done = epsilon(typed="a\nwhat?\nA\na\nb\nb\na\n")
    assert done.stderr.count("in total\n") == 12 and "Choice 6 of 6" in done.stderr
    project = parse_project(yaml.safe_load(done.stdout) | {"metrics": SETTINGS["metrics"]})
    assert project.epsilon == pytest.approx([0.325], abs=0.006)


def test_one_indifference_from_flags():
    done = epsilon("--total", "100", "--share", "0.9", "--total", "90", "--share", "0.6", "--json")
    assert json.loads(done.stdout) == [{"epsilon": 0.270231, "notes": []}]


@pytest.mark.parametrize(
    ("arguments", "cause"), [((), "input ended at choice 1"), (("--total", "1"), "two totals")]
)
def test_missing_answers_are_bad_input(arguments, cause):
    done = epsilon(*arguments)
    assert (done.returncode, done.stdout) == (2, "") and cause in done.stderr


def test_the_run_stores_a_dive_that_names_the_demos_planted_group(company):
    with company.cursor() as cursor:
        for name, rows in simulate(END).items():
            create_table(cursor, name, pa.Table.from_pandas(rows, preserve_index=False))
    company.settings = SETTINGS | {"embedded": False}
    company.audit(experiment="ranked_feed")

    [stored] = company.sql("select * from ineq.deep_dives").itertuples()
    best = stored.analysis["explanations"][0]
    assert stored.metric == "sessions"
    assert (best["breakdown"], best["group"]) == ("network_strength", "weak")
    assert "network_strength = weak" in company.cli("dive", "ranked_feed").stdout


def test_dive_and_calibrate_print_tables_or_rows(company):
    name = "[bold]x'); -- <b>"
    company.simple(name, counts(400), counts(400, 1))
    company.audit()

    printed = company.cli("dive", name).stdout
    assert f"{name}: treatment against control on sessions" in printed
    assert "Users are counted" in printed
    [row] = json.loads(company.cli("dive", name, "--json").stdout)
    assert row["analysis"]["units"] == {"control": 400, "treatment": 400}
    assert company.cli("dive", "nothing").returncode == 2

    [row] = json.loads(company.cli("calibrate", "--experiment", name, "--json").stdout)
    table = company.cli("calibrate", "--experiment", name).stdout
    assert f"{row['false_alarm_rate']:.1%} (" in table and f"{row['detectable_delta']:.4f}" in table

    company.sql("drop table activity")
    failed = company.cli("dive", name)
    assert failed.returncode == 1 and "could not be read" in failed.stderr
