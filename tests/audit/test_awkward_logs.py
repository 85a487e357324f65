"""Awkward assignment logs and metadata. Each test's cases share one run with a sound experiment."""

import numpy as np
import pytest
from pytest import approx

from tests.company import END, START, counts, day, noon

HOSTILE = "x'); drop table units; -- {{ 1/0 }} <b>50%</b> :name %s \\ \"\n__native_00__"


@pytest.fixture
def audit(anywhere):
    """Audits, and sees that a sound experiment in the same run is untouched."""

    def run(as_of=END):
        anywhere.simple("sound", counts(200, 1), counts(200, 2))
        anywhere.audit(as_of)
        assert anywhere.impact("sound").verdict == "no_evidence"
        assert "sound" not in anywhere.queue()

    return run


def test_sample_ratio(anywhere, audit):
    for name, weights in (("empty_arm", (1, 1, 1)), ("closed_arm", (0, 50, 50))):
        anywhere.experiment(
            name, dict(zip(["third", "control", "treatment"], weights, strict=True))
        )
        anywhere.arm(name, "control", counts(510))
        anywhere.arm(name, "treatment", counts(490, 1))
    audit()

    assert not anywhere.check("empty_arm", "sample_ratio").passed
    assert set(anywhere.view("impacts", experiment="empty_arm")["verdict"]) == {"not_audited"}
    assert anywhere.queue() == {"empty_arm": "data_quality"}
    closed = anywhere.check("closed_arm", "sample_ratio")
    assert closed.passed
    assert closed.p_value == approx(0.527089, abs=1e-6)  # chi-square 0.4 on one degree of freedom
    assert anywhere.impact("closed_arm", variant="treatment").verdict == "no_evidence"
    assert anywhere.impact("closed_arm", variant="third").verdict == "not_audited"


def test_a_small_loss_in_every_segment_fails(anywhere, audit):
    anywhere.experiment("leaky")
    for segment in "abcdefghij":
        anywhere.arm("leaky", "control", counts(110), segment=segment)
        anywhere.arm("leaky", "treatment", counts(90), segment=segment)
    audit()
    assert "over all strata" in anywhere.check("leaky", "sample_ratio").detail
    assert anywhere.queue() == {"leaky": "data_quality"}


def test_labels(anywhere, audit):
    anywhere.experiment("spelling", control="CONTROL")
    for label in ("Control ", "control", " TREATMENT", "treatment"):
        anywhere.arm("spelling", label, counts(100))
    anywhere.experiment("case_matters", {"a": 1, "A": 1}, control="a")
    anywhere.arm("case_matters", "a", [1] * 50)
    anywhere.arm("case_matters", "A", [2] * 50)
    anywhere.arm("case_matters", "a ", [9])
    anywhere.simple("stray", counts(1000), counts(1000, 1))
    anywhere.arm("stray", "holdout", [1])
    anywhere.arm("stray", None, [1])
    anywhere.assign("stray", "control", [None] * 3)
    anywhere.add(
        "assignments", experiment="stray", unit_id=10**6, variant="control", assigned_at=None
    )
    audit()

    spelling, cases, stray = map(anywhere.impact, ("spelling", "case_matters", "stray"))
    assert (spelling.n_control, spelling.n_treatment) == (200, 200)
    assert (cases.mean_control, cases.mean_treatment) == (1, 2)
    assert (stray.n_control, stray.n_treatment, stray.verdict) == (1000, 1000, "no_evidence")
    undeclared = anywhere.check("stray", "undeclared_variants")
    assert (undeclared.passed, undeclared.observed) == (False, 2)
    assert "under 30 units have (2 rows)" in undeclared.detail
    assert "4 in `assignments`" in anywhere.check("stray", "null_ids").detail
    assert anywhere.queue() == {}


def ramp(company, name, declared):
    """Heavy users enrol first, at 90/10; light ones from day 8, at 50/50. No effect."""
    company.experiment(name, {"control": 90, "treatment": 10})
    if declared:
        company.weights(name, {"control": 50, "treatment": 50}, valid_from=day(8))
    early = []
    for on in range(1, 15):
        scale, sizes = (10, (180, 20)) if on < 8 else (1, (100, 100))
        ids = company.arm(name, "control", scale * counts(sizes[0], on), on)
        company.arm(name, "treatment", scale * counts(sizes[1], 100 + on), on)
        early += ids * (on < 8)
    return early


def test_ramps(anywhere, audit):
    ramp(anywhere, "declared", True)
    ramp(anywhere, "undeclared", False)
    early = ramp(anywhere, "moving", True)
    anywhere.assign("moving", "treatment", early[:490], on=8)
    anywhere.simple("new_phase", counts(300), counts(300, 1))
    anywhere.weights("new_phase", {"control": 99, "treatment": 1}, valid_from=day(13))
    anywhere.arm("new_phase", "control", [1000] * 30, on=13)
    audit()

    declared, moving, new_phase = map(anywhere.impact, ("declared", "moving", "new_phase"))
    assert anywhere.check("declared", "sample_ratio").passed
    assert declared.verdict == "no_evidence"
    undeclared = anywhere.check("undeclared", "sample_ratio")
    assert not undeclared.passed
    assert f"changed on {day(8)}, from 90/10 to 50/50" in undeclared.detail
    assert (moving.n_control, moving.verdict) == (1960, "no_evidence")
    assert moving.delta == approx(declared.delta)
    assert moving.share_moved == approx(490 / 2800)
    assert "17.5% of units moved" in moving.reason
    assert (new_phase.n_control, new_phase.verdict) == (300, "no_evidence")
    assert f"the phase from {day(13)} (30 units)" in new_phase.reason
    assert anywhere.queue() == {"undeclared": "data_quality"}


def test_repeats_and_crossovers(anywhere, audit):
    for name, crossed in (("few", 2), ("some", 10), ("many", 30)):
        control, treatment = anywhere.simple(name, counts(200), counts(200, 1))
        for on in (2, 3):
            anywhere.assign(name, "control", control, on)
        anywhere.assign(name, "treatment", control[:crossed], on=5)
        anywhere.assign(name, "control", treatment[:crossed], on=5)
        anywhere.assign(name, "treatment", control, on=15)
    audit()

    assert anywhere.impact("few").n_control == 198
    assert anywhere.impact("few").mean_control == approx(counts(200)[2:].mean())
    checks = [anywhere.check(name, "crossovers") for name in ("few", "some", "many")]
    assert [(check.passed, check.severity) for check in checks] == [
        (True, None),
        (False, "warning"),
        (False, "blocking"),
    ]
    assert "20 units (5.0%)" in checks[1].detail
    assert anywhere.impact("some").verdict == "no_evidence"
    assert anywhere.impact("many").verdict == "not_audited"
    assert anywhere.queue() == {"many": "data_quality"}


def test_broken_metadata(anywhere, audit):
    expected = {
        "no_control": (
            "control is not in `variants`. Did you mean 'control'",
            {"control": "contrl"},
        ),
        "no_variants": ("declares 0 variants", {"weights": {}}),
        "negative": ("weight of 'treatment' is -1", {"weights": {"control": 1, "treatment": -1}}),
        "no_weight": ("weight of 'control' is empty", {"weights": {"control": None, "b": 1}}),
        "all_zero": ("All its weights are 0", {"weights": {"control": 0, "treatment": 0}}),
        "percent": ("traffic is 50", {"traffic": 50.0}),
        "backwards": ("is before start_date", {"start_date": END, "end_date": START}),
        "no_start": ("start_date is empty", {"start_date": None}),
        "twice": ("differ in start_date", {}),
        "two_weights": ("has two weights", {}),
        "other_labels": ("the log has 'on' (30 rows)", {}),
    }
    for name, (_, columns) in expected.items():
        anywhere.experiment(name, **columns)
        anywhere.arm(name, "on" if name == "other_labels" else "control", counts(30))
    anywhere.experiment("twice", start_date=day(2))
    anywhere.weights("two_weights", {"control": 2})
    audit()

    for name, (cause, _) in expected.items():
        assert cause in anywhere.check(name, "metadata").detail
        impact = anywhere.view("impacts", experiment=name)
        assert set(impact["verdict"]) == set(impact["sitewide_verdict"]) == {"not_audited"}
    assert anywhere.queue() == dict.fromkeys(expected, "data_quality")


def test_no_data_and_too_little(anywhere, audit):
    anywhere.experiment("nobody")
    running = {"start_date": END, "end_date": None, "assigned_from": START}
    anywhere.simple("day_one", [1] * 20, [0, 100] * 10, **running)
    anywhere.simple("young", [1] * 500, [0, 100] * 250, **running)
    anywhere.simple("rare", [1] * 9 + [0] * 491, [1] * 200 + [0] * 300)
    audit()

    nobody = anywhere.impact("nobody")
    assert (nobody.verdict, nobody.n_control, nobody.delta) == ("not_audited", 0, None)
    assert nobody.reason.startswith("No data")
    assert not anywhere.check("nobody", "assignments").passed
    assert anywhere.view("checks", experiment="nobody", check_name="sample_ratio").empty
    for name, reason in (("day_one", "Too few"), ("young", "Too early"), ("rare", "Too few")):
        impact = anywhere.impact(name)
        assert (impact.verdict, impact.p_adjusted) == ("not_audited", None)
        assert impact.reason.startswith(reason)
        assert abs(impact.delta) > 0.1
    assert anywhere.queue() == {}


def test_names_stay_text(anywhere, audit):
    anywhere.experiment(HOSTILE, {HOSTILE: 1, "b": 1}, control="b")
    anywhere.arm(HOSTILE, "b", np.full(200, 5), segment=HOSTILE)
    anywhere.arm(HOSTILE, HOSTILE, np.repeat([1, 9], 100), segment=HOSTILE)
    audit()

    assert anywhere.impact(HOSTILE, HOSTILE, variant=HOSTILE).verdict == "increase"
    assert anywhere.queue() == {HOSTILE: "increase"}


def test_which_experiments_are_due(anywhere):
    for name, start, end in (
        ("future", 15, 20),
        ("late", 1, 12),
        ("old", 1, 11),
        ("running", 1, 30),
    ):
        anywhere.simple(name, counts(9), counts(9), start_date=day(start), end_date=day(end))
    anywhere.add(
        "assignments", experiment="late", unit_id=999, variant="control", assigned_at=noon(13)
    )
    anywhere.audit()
    rows = anywhere.view("impacts")
    assert dict(zip(rows["experiment"], rows["n_control"], strict=True)) == {
        "late": 9,
        "running": 9,
    }

    anywhere.audit(day(-5), save=False)
    assert anywhere.view("impacts", as_of=day(-5)).empty


def test_a_row_that_fails_the_shared_statement_stops_only_its_experiment(anywhere):
    for number in range(5):
        anywhere.simple(f"e{number}", counts(150), counts(150, 1))
    anywhere.settings["sources"] = {
        "assignments": "select experiment, variant, assigned_at,"
        " cast(case when unit_id = 1000 then 'oops' else cast(unit_id as varchar(9)) end as bigint)"
        " as unit_id from assignments"
    }
    anywhere.audit()

    assert anywhere.queue() == {"e3": "data_quality"}
    assert "the column unit_id of `assignments`" in anywhere.check("e3", "metadata").detail
    assert anywhere.view("impacts")["verdict"].tolist().count("no_evidence") == 4
