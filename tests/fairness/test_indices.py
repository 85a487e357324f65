"""The indices of a table of units, against other libraries and published figures."""

import subprocess
import sys
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from fairlearn import metrics
from pytest import approx
from scipy import stats
from scipy.spatial.distance import jensenshannon

from ineq_core.config import parse_project
from ineq_core.errors import InputError
from tests.fairness.campaigns import audit_table, by_group, evenly, summary


def confusion(**groups):
    """Units from each group's TN, FP, FN and TP."""
    sizes = np.ravel(list(groups.values()))
    return {
        "attributes": {"group": np.repeat(np.repeat(list(groups), 4), sizes)},
        "label": np.repeat([0, 0, 1, 1] * len(groups), sizes),
        "decision": np.repeat([0, 1, 0, 1] * len(groups), sizes),
    }


def mean_divergence(histograms):
    return np.mean([jensenshannon(p, q, base=2) ** 2 for p, q in combinations(histograms, 2)])


@pytest.mark.parametrize("seed", range(3))
def test_rates_match_fairlearn(seed):
    random = np.random.default_rng(seed)
    codes = random.integers(3 + 2 * seed, size=3000)
    label = (random.random(3000) < 0.4).astype(int)
    decision = (random.random(3000) < random.random((7, 2))[codes, label]).astype(int)
    names = np.array(list("abcdefg"))[codes]
    rows = audit_table({"g": names}, label=label, decision=decision)
    expected = metrics.MetricFrame(
        metrics={
            "CEOA": metrics.true_positive_rate,
            "FPR": metrics.false_positive_rate,
            "FNR": metrics.false_negative_rate,
        },
        y_true=label,
        y_pred=decision,
        sensitive_features=names,
    ).by_group
    expected["CDMA"] = (expected["FPR"] + expected["FNR"]) / 2
    for name in expected:
        assert by_group(rows, name) == approx(expected[name].to_dict(), abs=1e-12)
    for name, spread in {"CEOA": "CEOD", "FPR": "FPRD", "CDMA": "CDMD"}.items():
        assert summary(rows, spread).value == approx(expected[name].std(ddof=0), abs=1e-11)


@pytest.mark.parametrize("seed", range(3))
def test_means_match_pandas_and_divergences_match_scipy(seed):
    random = np.random.default_rng(seed)
    codes = random.integers(4, size=4000)
    count = np.zeros(4000, int)
    count[:2000] = 1 + random.poisson(0.5 + codes[:2000] / 3)
    units = pd.DataFrame({"g": np.array(list("abcd"))[codes], "count": count})
    units["amount"] = random.lognormal(codes / 5, 1) * (count > 0)
    rows = audit_table({"g": units["g"].tolist()}, amount=units["amount"], count=count)

    recipients = units[count > 0]
    for name, spread, values in (
        ("EDPA", "EDPD_raw", recipients["amount"]),
        ("FDPA", "FDPD_raw", units["count"]),
    ):
        expected = values.groupby(units["g"]).mean() / values.mean()
        assert by_group(rows, name) == approx(expected.to_dict(), rel=1e-11)
        assert summary(rows, spread).value == approx(expected.std(ddof=0), abs=1e-11)
    binned = pd.crosstab(recipients["g"], pd.qcut(recipients["amount"], 20)).to_numpy()
    exact = pd.crosstab(units["g"], units["count"]).to_numpy()
    assert summary(rows, "DPJS_intensity").value == approx(mean_divergence(binned), abs=1e-12)
    assert summary(rows, "DPJS_frequency").value == approx(mean_divergence(exact), abs=1e-12)


def test_compas_gives_the_published_rates_and_its_opposite_errors_are_found():
    rows = audit_table(**confusion(black=(990, 805, 532, 1369), white=(1139, 349, 461, 505)))
    assert by_group(rows, "FPR") == approx({"black": 0.4485, "white": 0.2345}, abs=5e-5)
    assert by_group(rows, "FNR") == approx({"black": 0.2799, "white": 0.4772}, abs=5e-5)
    assert by_group(rows, "CDMA") == approx({"black": 0.364, "white": 0.356}, abs=5e-4)
    verdicts = {name: summary(rows, name).verdict for name in ("CEOD", "FPRD", "CDMD")}
    assert verdicts == {"CEOD": "disparity", "FPRD": "disparity", "CDMD": "no_evidence"}
    assert set(by_group(rows, "FNR", "verdict").values()) == {"disparity"}
    assert "'black' is misjudged most" in summary(rows, "FPRD").reason
    assert "44.8% got one, against 23.5%" in summary(rows, "FPRD").reason
    assert summary(rows, "EDPD_raw").reason == "The intensity indices need an amount."


def test_the_worked_example_of_the_docs():
    units = confusion(north=(360, 40, 40, 160), south=(320, 80, 120, 80))
    north = units["attributes"]["group"] == "north"
    count = units["decision"] * np.where(north, 2, 1)
    amount = np.where(north, 10.0, 5.0)
    amount[np.flatnonzero(north & (count > 0))[::2]] = 5.0
    rows = audit_table(**units, count=count, amount=amount)
    assert by_group(rows, "CDMA") == approx({"north": 0.15, "south": 0.4})
    assert by_group(rows, "EDPA") == approx({"north": 1.174, "south": 0.783}, abs=5e-4)
    assert by_group(rows, "FDPA") == approx({"north": 1.429, "south": 0.571}, abs=5e-4)
    expected = {"CEOD": 0.2, "FPRD": 0.05, "CDMD": 0.125, "EDPD_raw": 0.196, "FDPD_raw": 0.429}
    expected |= {"DPJS_intensity": 0.311, "DPJS_frequency": 0.301}
    assert {name: summary(rows, name).value for name in expected} == approx(expected, abs=5e-4)


def test_a_rates_interval_is_jeffreys_and_is_the_same_every_time():
    units = confusion(a=(50, 10, 12, 28), b=(50, 10, 100, 300))
    rows = audit_table(**units)
    interval = [by_group(rows, "CEOA", end)["a"] for end in ("ci_low", "ci_high")]
    assert interval == approx(stats.beta.interval(0.95, 28.5, 12.5), abs=0.01)
    pd.testing.assert_frame_equal(rows, audit_table(**units))


def test_noise_is_what_shuffled_groups_give():
    random = np.random.default_rng(0)
    codes, decision = np.repeat([0, 1, 2], [40, 100, 500]), evenly(640, 0.3).astype(int)
    rows = audit_table({"g": codes}, label=np.ones(640, int), decision=decision, count=decision)
    rates = [np.bincount(codes, random.permutation(decision)) / [40, 100, 500] for _ in range(1000)]
    assert summary(rows, "CEOD").noise == approx(np.std(rates, axis=1).mean(), rel=0.08)
    divergences = [mean_divergence(np.stack([rate, 1 - rate], 1)) for rate in rates]
    assert summary(rows, "DPJS_frequency").noise == approx(np.mean(divergences), rel=0.25)


def test_the_worst_served_group_is_the_sure_one_not_the_noisiest():
    rows = audit_table(
        **confusion(tiny=(0, 0, 14, 16), low=(0, 0, 400, 600), high=(0, 0, 600, 2400))
    )
    assert summary(rows, "CEOD").worst_group == "low"
    assert "60.0% got one, against 79.7% in the other groups" in summary(rows, "CEOD").reason


def test_groups_are_not_flagged_for_standing_beside_a_badly_served_one():
    rows = audit_table(**confusion(**dict.fromkeys("abc", (0, 0, 200, 800)), low=(0, 0, 600, 400)))
    verdicts = by_group(rows, "CEOA", "verdict")
    assert verdicts == dict.fromkeys("abc", "no_evidence") | {"low": "disparity"}


def test_a_favoured_group_is_named_too():
    groups = dict.fromkeys("abcd", (0, 0, 700, 300))
    row = summary(audit_table(**confusion(**groups, vip=(0, 0, 5, 45))), "CEOD")
    assert row.verdict == "disparity"
    assert "'vip' stands apart" in row.reason and "90.0%" in row.reason


def test_the_minimum_size_is_set_for_each_attribute():
    units = confusion(a=(0, 0, 4000, 16000), b=(0, 0, 4600, 15400))
    units["attributes"]["twin"] = units["attributes"]["group"]
    rows = audit_table(**units, fairness={"attributes": {"twin": {"min_gap": 0.02}}})
    small = summary(rows, "CEOD", attribute="group")
    assert (small.verdict, small.p_adjusted < 1e-6) == ("no_evidence", True)
    assert "minimum size" in small.reason
    assert summary(rows, "CEOD", attribute="twin").verdict == "disparity"


def test_equal_means_with_different_shapes_are_found_by_the_divergence_alone():
    amount = [5.0] * 400 + [1.0, 9.0] * 200
    rows = audit_table({"g": ["steady"] * 400 + ["lottery"] * 400}, amount=amount)
    assert summary(rows, "EDPD_raw").verdict == "no_evidence"
    assert summary(rows, "DPJS_intensity").verdict == "disparity"
    assert summary(rows, "DPJS_intensity").value == approx(1)


def test_jackpots_inside_the_top_bin_are_found():
    amount = np.random.default_rng(0).uniform(1, 10, 8000)
    amount[:4000][amount[:4000] > 9.7] = 200
    rows = audit_table({"g": ["lucky"] * 4000 + ["rest"] * 4000}, amount=amount)
    assert summary(rows, "EDPD_raw").verdict == "disparity"


def test_the_rescaled_spreads_only_rank():
    codes = np.arange(1200)
    attributes = {"strong": codes % 2, "weak": codes // 2 % 2, "none": codes // 4 % 2}
    count = 1 + 4 * attributes["strong"] + attributes["weak"]
    rows = audit_table(attributes, count=count, amount=np.full(1200, 0.1))
    ranks = {name: summary(rows, "FDPD", attribute=name) for name in attributes}
    assert [row.value for row in ranks.values()] == approx([1, 0.25, 0])
    assert {row.verdict for row in ranks.values()} == {"not_audited"}
    equal = rows[rows["index_name"] == "EDPD"]
    assert equal["value"].isna().all() and equal["reason"].notna().all()
    assert np.isnan(summary(audit_table({"one": codes % 2}, count=count), "FDPD").value)


def test_numbers_become_bands():
    age = np.append(np.tile(np.arange(20.0, 70), 20), [np.nan, np.inf])
    attributes = {"age": age, "fixed": age, "tier": np.arange(1002) % 6}
    attributes["halves"] = attributes["tier"]
    settings = {"attributes": {"fixed": {"bands": [40, 25]}, "halves": {"bands": 2}}}
    rows = audit_table(attributes, settings, count=np.ones(1002))
    sizes = {name: by_group(rows, "FDPA", "n", attribute=name) for name in attributes}
    assert sizes == {
        "age": {f"{low} to under {low + 10}": 200 for low in (30, 40, 50)}
        | {"under 30": 200, "60 and over": 200, "(missing)": 2},
        "fixed": {"under 25": 100, "25 to under 40": 300, "40 and over": 600, "(missing)": 2},
        "tier": dict.fromkeys("012345", 167),
        "halves": {"under 3": 501, "3 and over": 501},
    }
    assert list(sizes["fixed"])[:2] == ["under 25", "25 to under 40"]
    assert "age is cut into 5 bands" in summary(rows, "FDPD_raw", attribute="age").note


def test_many_values_keep_their_largest_groups_and_attributes_cross():
    city = ["Lagos"] * 300 + ["Lima"] * 200 + [f"town {n}" for n in range(500)]
    gender = ["f", "m", "f", None] * 250
    settings = {
        "crossed": [["city", "gender"]],
        "attributes": {"city": {"max_groups": 2}, "city × gender": {"max_groups": 4}},
    }
    rows = audit_table({"city": city, "gender": gender}, settings, count=np.ones(1000))
    assert by_group(rows, "FDPA", "n", attribute="city") == {
        "Lagos": 300,
        "Lima": 200,
        "(other)": 500,
    }
    assert by_group(rows, "FDPA", "n", attribute="city × gender") == {
        "(other) × f": 250,
        "(other) × m": 125,
        "Lagos × f": 150,
        "Lima × f": 100,
        "(other)": 125,
        "(missing)": 250,
    }
    note = summary(rows, "FDPD_raw", attribute="city × gender").note
    assert "city keeps its 2 largest groups; (other) merges the remaining 500" in note
    assert "city × gender keeps its 4 largest" in note and "250 units without" in note


def test_small_and_missing_groups_are_stored_but_stay_out_of_the_summaries():
    units = confusion(a=(0, 0, 20, 80), b=(0, 0, 40, 60), tiny=(0, 0, 29, 0), none=(0, 0, 90, 0))
    units["attributes"]["group"] = [
        None if g == "none" else g for g in units["attributes"]["group"]
    ]
    rows = audit_table(**units)
    assert by_group(rows, "CEOA") == approx({"a": 0.8, "b": 0.6, "(other)": 0, "(missing)": 0})
    assert [name for name, hidden in by_group(rows, "CEOA", "hidden").items() if hidden] == [
        "(other)"
    ]
    assert summary(rows, "CEOD").value == approx(0.1)
    note = summary(rows, "CEOD").note
    assert "under 30: 1 group." in note and "tiny" not in note


@pytest.mark.parametrize(
    "fairness", [{"crossed": [["country", "gendr"]]}, {"attributes": {"gendr": {"min_gap": 0.1}}}]
)
def test_settings_for_an_unknown_attribute_are_refused(fairness):
    settings = {"metrics": {"m": {"source": "m", "value": "m"}}, "fairness": fairness}
    with pytest.raises(InputError, match="Did you mean 'gender'"):
        parse_project(settings | {"attributes": ["country", "gender"]})


def test_a_table_of_units_needs_no_store_and_no_slow_import():
    code = "import sys, ineq_core.api.unit_fairness; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"ineq_core.store", "great_expectations", "scipy.stats"} & set(loaded)
