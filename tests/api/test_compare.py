import io
import json
import subprocess
import sys
import uuid

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from matplotlib.figure import Figure
from pytest import approx
from scipy import stats

import ineq_core as ineq
from tests import oracle
from tests.company import counts

CONTROL, TREATMENT = counts(600, seed=1), counts(500, seed=2) ** 1.3
EVEN = {"control": 1, "treatment": 1}


@pytest.fixture
def frame():
    arms = ["control"] * len(CONTROL) + ["treatment"] * len(TREATMENT)
    return pd.DataFrame({"id": range(len(arms)), "arm": arms, "x": [*CONTROL, *TREATMENT]})


def compare(data, **options):
    return ineq.compare(data, **{"variant": "arm", "metric": "x"} | options)


def check(result, name):
    [row] = [row for row in result.rows("checks") if row["check_name"] == name]
    return row


def cli(*arguments):
    command = [sys.executable, "-m", "ineq_core", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_it_gives_the_rows_of_the_warehouse_audit(company, frame):
    rest = counts(3000, seed=3)
    company.simple("data", CONTROL, TREATMENT, traffic=0.5)
    company.units(rest)
    company.audit()
    frame = frame.rename(columns={"x": "sessions"})

    result = compare(frame, metric="sessions", weights=EVEN, rest={"sessions": rest}, traffic=0.5)

    [stored], [row] = company.view("impacts").to_dict("records"), result.rows()
    assert list(row) == list(stored)
    varying = {"as_of": None, "settings": None}
    assert row | varying == approx(stored | varying)
    assert list(result.checks) == list(company.view("checks"))
    assert row["atkinson_treatment"] == approx(oracle.atkinson(TREATMENT, 0.2))
    assert result.verdict == "increase"


@pytest.mark.parametrize(
    "convert",
    [
        pl.from_pandas,
        pa.Table.from_pandas,
        lambda frame: frame.to_dict("list"),
        lambda frame: frame.astype({"arm": "category", "x": "Float64"}).set_index("id"),
        lambda frame: frame.astype(str),
        lambda frame: frame.assign(id=[uuid.UUID(int=n + 1) for n in frame["id"]]),
        lambda frame: frame.assign(arm=frame["arm"] == "treatment"),
        lambda frame: frame.assign(arm=(frame["arm"] == "treatment") * 1.0),
        lambda frame: pl.from_pandas(frame).cast({"arm": pl.Categorical, "id": pl.UInt64}),
    ],
)
def test_any_frame(frame, convert):
    [row] = compare(convert(frame), unit="id").rows()
    assert row["delta"] == approx(oracle.atkinson(TREATMENT, 0.2) - oracle.atkinson(CONTROL, 0.2))


def test_sample_ratio_without_weights_is_neither_passed_nor_failed(frame):
    lopsided = frame.iloc[450:]
    result = compare(lopsided)
    assert check(result, "sample_ratio")["passed"] is None
    assert check(result, "sample_ratio")["p_value"] is None
    assert list(result.checks["check_name"]) == ["sample_ratio", "invalid_values", "concentration"]
    assert result.verdict == "increase"
    assert "Not tested" in str(result) and "Not tested" in result.to_html()

    result = compare(lopsided, weights=EVEN)
    assert check(result, "sample_ratio")["p_value"] == approx(stats.chisquare([150, 500]).pvalue)
    assert (result.verdict, result.rows()[0]["verdict"]) == ("data_quality", "not_audited")


def test_an_arm_that_lost_all_its_units_fails_the_sample_ratio(frame):
    result = compare(frame, weights=EVEN | {"third": 1})
    assert result.verdict == "data_quality"
    assert "planned shares" in str(result)


def test_a_units_rows_are_summed_and_crossovers_left_out(frame):
    halves = frame.assign(x=frame["x"] / 2)
    crossing = pd.DataFrame({"id": [0], "arm": "treatment", "x": 5})
    result = compare(pd.concat([halves, halves, crossing]), unit="id")
    [row] = result.rows()
    assert (row["n_control"], row["n_treatment"]) == (599, 500)
    assert row["atkinson_control"] == approx(oracle.atkinson(CONTROL[1:], 0.2))
    assert "2,201 rows belong to 1,100 units" in str(result)
    assert check(result, "crossovers")["detail"] in " ".join(str(result).split())


def test_empty_cells_are_counted_and_reported(frame):
    frame.loc[[3, 4], "x"], frame.loc[5, "arm"], frame.loc[6, "id"] = np.nan, None, np.nan
    result = compare(frame, unit="id")
    [row] = result.rows()
    assert row["n_control"] == 598
    assert row["mean_control"] == approx(np.delete(CONTROL, [3, 4, 5, 6]).sum() / 598)
    assert sorted(result.notes) == [
        "1 cell of 'arm' (The data, row 5): empty, so these rows are left out.",
        "1 cell of 'id' (The data, row 6): empty, so these rows are left out.",
        "2 cells of 'x' (The data, rows 3, 4): empty, and counted as 0.",
    ]


def test_one_unusable_metric_leaves_the_others_audited(frame):
    frame = frame.assign(refunds=frame["x"] - 1, broken=frame["x"].replace(0, np.inf))
    result = compare(frame, metric=["x", "refunds", "broken"])
    verdicts = {row["metric"]: row["verdict"] for row in result.rows()}
    assert verdicts == {"x": "increase", "refunds": "not_audited", "broken": "not_audited"}
    assert compare(frame, metric="refunds").verdict == "not_audited"
    [row] = compare(frame, metric="refunds", negative_as_zero=True, cap=9).rows()
    assert row["mean_control"] == approx(np.clip(CONTROL - 1, 0, 9).mean())


def test_labels_that_differ_in_case_are_one_variant_unless_both_are_declared(frame):
    frame["arm"] = frame["arm"].map({"control": "a", "treatment": "A"})
    with pytest.raises(ineq.InputError, match="the data has 1"):
        compare(frame)
    assert compare(frame, control="a", weights={"a": 6, "A": 5}).rows()[0]["n_control"] == 600


def test_with_ids_the_rest_may_be_the_whole_site(frame):
    others = pd.DataFrame({"id": [f"other {n}" for n in range(2000)], "x": 1.0})
    whole = pd.concat([frame.astype({"id": str}), others])
    [expected] = compare(frame, rest=others).rows()
    [row] = compare(frame, unit="id", rest=whole).rows()
    assert row["sitewide_delta"] == approx(expected["sitewide_delta"])
    assert row["sitewide_delta"] != approx(row["delta"])
    assert "site-wide impact was not audited" in " ".join(
        str(compare(frame, rest={"x": [-1e4]})).split()
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"variant": "arms"}, "Did you mean 'arm'"),
        ({"control": "contol"}, "Did you mean 'control'"),
        ({"weights": {"control": 1, "treatmnt": 1}}, "Did you mean 'treatment'"),
        ({"weights": {"control": 1, "treatment": -1}}, "0 or more"),
        ({"variant": "id"}, "from 2 to 256 variants"),
        ({"metric": "arm"}, "column 'arm', row 0 .* is not a number"),
        ({"metric": []}, "at least one metric"),
        ({"epsilon": 0}, "epsilon"),
        ({"traffic": 0.5}, "rest of the site"),
        ({"thresholds": {"alfa": 0.1}}, "alfa"),
    ],
)
def test_bad_arguments(frame, options, message):
    with pytest.raises(ineq.InputError, match=message):
        compare(frame, **options)


def test_the_control_is_not_guessed(frame):
    with pytest.raises(ineq.InputError, match=r"Which variant is the control.*new, old"):
        compare(frame.replace({"arm": {"control": "old", "treatment": "new"}}))


def test_sums_give_the_result_of_their_units(frame):
    rest = counts(3000, seed=3)
    sums = {
        "control": ineq.power_sums(CONTROL[:99], 0.5) + ineq.power_sums(CONTROL[99:], 0.5),
        "treatment": ineq.power_sums(TREATMENT, 0.5),
    }
    table = pd.DataFrame([{"variant": name} | vars(each) for name, each in sums.items()])
    shared = {"epsilon": 0.5, "weights": EVEN, "traffic": 0.5, "metric": "x"}
    [expected] = compare(frame, rest={"x": rest}, **shared).rows()
    for given in (sums, table):
        [row] = ineq.compare_sums(given, rest=ineq.power_sums(rest, 0.5), **shared).rows()
        varying = {"experiment": None, "settings": None}
        assert row | varying == approx(expected | varying)
    with pytest.raises(ineq.InputError, match="do not fit epsilon"):
        ineq.compare_sums(sums, epsilon=0.8)
    with pytest.raises(ineq.InputError, match="cannot come from any values"):
        ineq.compare_sums(table.assign(xx=table["x"]), epsilon=0.5)


def test_names_stay_text_in_every_rendering(frame):
    name = "x'); drop table activity; -- {{ 1/0 }} <b>$\\oops$</b> [red]"
    frame = frame.rename(columns={"x": name}).replace({"arm": {"treatment": name}})
    result = compare(frame, metric=name)
    assert "[red]" in str(result)
    assert "&lt;b&gt;" in result._repr_html_() and "<b>$" not in result.to_html()
    ax = result.plot(Figure().subplots())
    ax.figure.savefig(io.BytesIO())
    assert ax.lines[0].get_xdata()[0] == result.rows()[0]["delta"]


def test_the_command(frame, tmp_path):
    file, report = tmp_path / "my test.csv.gz", tmp_path / "report.html"
    frame.loc[0, "x"] = np.nan
    frame.replace({"arm": {"treatment": "Yes, please"}}).to_csv(file, index=False)
    command = "compare", file, "--variant", "arm", "--metric", "x"

    done = cli(*command, "--weights", "control=6, Yes, please=5", "--json", "--html", report)
    [row] = json.loads(done.stdout)
    assert (row["experiment"], row["verdict"], row["cap"]) == ("my test", "increase", None)
    assert "row 2): empty, and counted as 0" in done.stderr
    assert "empty, and counted as 0" in report.read_text()

    for wrong in (["--weights", "control:1"], ["--html", file], ["--control", "nobody"]):
        done = cli(*command, *wrong)
        assert (done.returncode, done.stdout) == (2, "")
        assert done.stderr.startswith("Error: ")


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import ineq_core.cli", {"numpy", "pandas", "duckdb", "pydantic"}),
        (
            "from ineq_core import *",
            {"airflow", "great_expectations", "sqlalchemy", "scipy.stats", "matplotlib"},
        ),
    ],
)
def test_imports_stay_light(code, unwanted):
    script = f"{code}; import sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not unwanted & set(loaded)


@pytest.mark.parametrize(
    ("variants", "control"),
    [
        (["old", "new", "false"], None),
        (["old", "new", "0"], None),
        (["old", "new", "A"], None),
        (["TRUE", "FALSE"], "FALSE"),
        (["2", "1", "0"], "0"),
        (["A", "B (blue)", "C"], "A"),
        (["A", "test"], "A"),
        (["false", "new", "Control"], "Control"),
    ],
)
def test_a_stray_label_is_not_taken_for_the_control(variants, control):
    data = {"variant": variants * 3, "x": [1] * 3 * len(variants)}
    if control:
        assert ineq.compare(data, variant="variant", metric="x").control == control
    else:
        with pytest.raises(ineq.InputError, match="Name it with --control"):
            ineq.compare(data, variant="variant", metric="x")


def test_na_is_a_missing_variant_unless_it_is_named(frame):
    frame = pd.concat([frame, pd.DataFrame({"arm": ["NA"] * 200, "x": None})], ignore_index=True)
    result = compare(frame)
    assert result.impacts["variant"].tolist() == ["treatment"]
    [note] = result.notes
    assert note.startswith("200 cells of 'arm'") and "NA, so these rows are left out" in note
    named = compare(frame.fillna({"x": 1}), weights=EVEN | {"NA": 1})
    assert sorted(named.impacts["variant"]) == ["NA", "treatment"]


@pytest.mark.parametrize("unit", [None, "id"])
def test_empty_scores_need_a_decision(frame, unit):
    frame["x"] = (frame["x"] + 50).where(frame["id"] % 3 > 0)
    frame.loc[0, "arm"] = None
    with pytest.raises(
        ineq.InputError, match=r"366 units of 1,099.*--missing zero.*--missing drop"
    ):
        compare(frame, unit=unit)
    control = frame["x"][frame["arm"] == "control"]
    for missing, values in (("drop", control.dropna()), ("zero", control.fillna(0))):
        result = compare(frame, unit=unit, missing=missing)
        [row] = result.rows()
        index = 1 - (values**0.8).mean() ** 1.25 / values.mean()
        assert (row["n_control"], row["atkinson_control"]) == (len(values), approx(index))
        assert result.notes[-1].startswith("366 cells of 'x'")


def test_a_unit_with_one_filled_row_is_not_missing(frame):
    events = pd.concat([frame.assign(x=frame["x"] + 1), frame.assign(x=None)], ignore_index=True)
    for missing in (None, "drop"):
        assert compare(events, unit="id", missing=missing).rows()[0]["n_control"] == len(CONTROL)
