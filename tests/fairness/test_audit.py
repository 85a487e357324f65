"""Offers and labels in a warehouse, through the whole audit."""

import math
from datetime import UTC, datetime
from itertools import product

import numpy as np
import pyarrow as pa
import pytest
from pytest import approx

from ineq_core.demo.company import PLANTED, SETTINGS, simulate
from ineq_core.warehouse.postgres import create_table
from tests.company import END, counts, day
from tests.fairness.campaigns import by_group, campaign, group, summary

FAIR, UNFAIR = {"BR": 0.8, "DE": 0.8}, {"BR": 0.4, "DE": 0.8}
SILENT = {"BR": 0, "DE": 0}
HOSTILE = "x'); drop table units; -- {{ 1/0 }} <b>50%</b>"


def treatment(company, experiment):
    return company.view("fairness", experiment=experiment, variant="treatment")


def assert_nothing_is_unexplained(rows):
    assert rows.loc[rows["value"].isna(), "reason"].notna().all()
    assert set(rows.loc[rows["value"].isna(), "verdict"]) <= {"not_audited"}
    numbers = [cell for cell in rows.to_numpy().ravel() if isinstance(cell, float)]
    assert all(map(math.isfinite, numbers))


def test_only_a_disparity_that_the_treatment_causes_is_queued(company):
    campaign(company, "fair", FAIR, FAIR)
    campaign(company, "worse", FAIR, UNFAIR, size=400)
    campaign(company, "shared", UNFAIR, UNFAIR)
    campaign(company, "mended", UNFAIR, FAIR)
    campaign(company, "mirrored", UNFAIR, {"BR": 0.8, "DE": 0.4})
    campaign(company, "alone", SILENT, UNFAIR)
    campaign(company, "alone_and_fair", SILENT, FAIR)
    campaign(company, "leaky_control", {"BR": 0.01, "DE": 0}, UNFAIR, label=None)
    company.simple("no_campaign", counts(200), counts(200))
    company.experiment("doubled")
    for variant, scale in (("control", 1), ("treatment", 2)):
        for country, amount in (("BR", 5.0), ("DE", 10.0)):
            group(company, "doubled", variant, 200, 0.5, amount=amount * scale, country=country)
    company.audit()

    assert company.queue() == dict.fromkeys(["worse", "alone", "leaky_control"], "disparity")
    worse = summary(treatment(company, "worse"), "CEOD")
    assert (worse.value, worse.value_control, worse.change) == approx((0.2, 0, 0.2))
    assert 0.1 < worse.change_ci_low < 0.2 < worse.change_ci_high < 0.3
    assert worse.reason == (
        "By country, 'BR' is served worst: of those who should get an offer, 40.0% got one, "
        "against 80.0% in the other groups. The gap of 'BR' is wider than in control: "
        "40.0% against 80.0%, where control has 80.0% against 80.0%."
    )
    assert by_group(treatment(company, "worse"), "CEOA", "change") == approx({"BR": -0.4, "DE": 0})
    for name, index in (("shared", "CEOD"), ("doubled", "EDPD_raw"), ("doubled", "DPJS_intensity")):
        row = summary(treatment(company, name), index)
        assert (row.verdict, row.queued) == ("disparity", False)
        assert "not blamed" in row.reason
    assert summary(treatment(company, "alone"), "CEOD").reason.endswith("Control makes no offers.")
    assert company.view("fairness", experiment="no_campaign").empty
    assert_nothing_is_unexplained(company.view("fairness"))

    before = company.view("fairness").sort_values(["experiment", "position"], ignore_index=True)
    company.audit(save=False, experiment="worse")
    after = company.view("fairness").sort_values(["experiment", "position"], ignore_index=True)
    assert before.equals(after)


def test_a_small_control_without_offers_by_chance_blames_nobody(company):
    company.experiment("holdout", {"control": 1, "treatment": 40})
    for country, reach in (("BR", 0), ("DE", 0.02)):
        group(company, "holdout", "control", 50, 0, country=country)
        group(company, "holdout", "treatment", 2000, reach, country=country)
    company.audit()
    assert summary(treatment(company, "holdout"), "FDPD_raw").verdict == "disparity"
    assert company.queue() == {}


def test_arms_are_compared_with_the_weights_of_their_strata(company):
    # Only the first phase is unfair, in both arms. It is mostly control's, and the second is not.
    company.experiment("ramp", {"control": 9, "treatment": 1})
    company.weights("ramp", {"control": 1, "treatment": 9}, valid_from=day(8))
    for on, reaches, sizes in ((1, FAIR, (900, 100)), (8, UNFAIR, (100, 900))):
        for variant, size in zip(("control", "treatment"), sizes, strict=True):
            for country, reach in reaches.items():
                group(company, "ramp", variant, size, reach, on=on, country=country)
    company.audit()
    rows = treatment(company, "ramp")
    assert by_group(rows, "CEOA") == approx({"BR": 0.44, "DE": 0.8})
    assert by_group(rows, "CEOA", "value_control") == approx({"BR": 0.6, "DE": 0.8})
    assert by_group(rows, "CEOA", "change") == approx({"BR": 0, "DE": 0})
    assert summary(rows, "CEOD").verdict == "disparity"
    assert company.queue() == {}


def test_a_stratum_with_an_empty_arm_is_left_out_of_the_change_and_reported(company):
    campaign(company, "late", FAIR, FAIR)
    company.weights("late", {"control": 0, "treatment": 1}, valid_from=day(8))
    group(company, "late", "treatment", 200, 0, on=8, country="BR")
    company.audit()
    row = summary(treatment(company, "late"), "CEOD")
    assert (row.value, row.change) == approx((0.2, 0))
    assert "the phase from 2026-03-08 (200 units)" in row.note


def test_every_engine_counts_awkward_rows_alike(anywhere):
    company = anywhere
    company.experiment(HOSTILE)
    random, units = np.random.default_rng(0), {}
    for variant in ("control", "treatment"):
        for country in ("a", " a ", HOSTILE, None, ""):
            ages = list(range(20, 80))
            units[variant, country] = group(
                company, HOSTILE, variant, 60, 0.5, amount=0.1, country=country, age=ages
            )
    company.settings["fairness"] = {"crossed": [["country", "age"]]}
    first = units["treatment", "a"]
    offer = {"experiment": HOSTILE, "amount": 0.1}
    # Three offers of 0.1 average to 0.1; offers outside the window and to strangers do not count.
    company.add("offers", unit_id=first[1::2] * 2, day=day(14), **offer)
    company.add("offers", unit_id=first[0], day=[day(0), day(15), None], **offer)
    company.add("offers", unit_id=[None, 10**6], day=day(3), **offer)
    company.add("offers", experiment=HOSTILE, unit_id=first[1], day=day(3), amount=None)
    company.add("labels", experiment=HOSTILE, unit_id=first[:2], label=[0, 1])
    company.add("units", unit_id=first[2], country=["a", "a"], age=22)
    company.add("units", unit_id=units["control", "a"][0], country="b", age=20)
    for row in company.rows["offers"]:
        if row["unit_id"] and row["unit_id"] <= 300:
            row["amount"] = random.lognormal()
    company.audit()

    rows = treatment(company, HOSTILE)
    country = rows[rows["attribute"] == "country"]
    assert by_group(country, "FDPA", "n") == {"a": 120, HOSTILE: 60, "(missing)": 120}
    overall = 211 / 300
    assert by_group(country, "FDPA") == approx(
        {"a": 121 / 120 / overall, HOSTILE: 0.5 / overall, "(missing)": 0.5 / overall}
    )
    assert by_group(country, "CEOA") == approx({"a": 60 / 119, HOSTILE: 0.5, "(missing)": 0.5})
    assert summary(country, "DPJS_intensity").value == 0
    assert summary(country, "EDPD_raw").verdict == "no_evidence"
    note = summary(country, "CEOD").note
    assert "3 offers with no day, to no analysed unit" in note and "1 unit with no label" in note
    assert by_group(rows, "FDPA", "n", attribute="age") == dict.fromkeys(
        ["under 32", "32 to under 44", "44 to under 56", "56 to under 68", "68 and over"], 60
    )
    assert by_group(rows, "FDPA", "n", attribute="country × age")["a × under 32"] == 24
    control = company.view("fairness", variant="control", attribute="country")
    assert by_group(control, "FDPA", "n") == {"a": 119, HOSTILE: 60, "(missing)": 121}
    assert_nothing_is_unexplained(company.view("fairness"))


def test_an_offer_late_in_the_day_counts_in_the_projects_time_zone(company):
    ids = campaign(company, "late", SILENT, SILENT)
    for country, number in (("BR", 14), ("DE", 15)):
        moment = datetime(2026, 3, number, 23 if number == 14 else 0, 30, tzinfo=UTC)
        company.add(
            "offers", experiment="late", unit_id=ids["treatment", country], day=moment, amount=1
        )
    company.save()
    [[database]] = company.sql("select current_database()").to_numpy()
    company.sql(f"alter database {database} set timezone = 'Asia/Tokyo'")
    company.audit(save=False)
    assert by_group(treatment(company, "late"), "CEOA") == {"BR": 1, "DE": 0}


def test_what_does_not_exist_is_null_with_a_reason_and_never_fair(company):
    campaign(company, "nobody", SILENT, SILENT)
    campaign(company, "alone", SILENT, FAIR)
    company.experiment("no_positives")
    for variant in ("control", "treatment"):
        group(company, "no_positives", variant, 100, 0.5, label=0, country="BR")
        group(company, "no_positives", variant, 100, 0.5, label=1, country="DE")
    company.experiment("no_units")
    company.add("offers", experiment="no_units", unit_id=1, day=day(2), amount=1.0)
    company.audit()

    for rows, reason in (
        (company.view("fairness", experiment="nobody"), "Nobody got an offer"),
        (company.view("fairness", experiment="alone", variant="control"), "Nobody in this arm"),
        (company.view("fairness", experiment="no_units"), "No data"),
    ):
        assert len(rows) and rows["value"].isna().all()
        assert rows["reason"].str.startswith(reason).all()
    rows = treatment(company, "no_positives")
    assert by_group(rows, "CEOA") == {"BR": None, "DE": 0.5}
    assert by_group(rows, "CEOA", "reason")["BR"] == "Nobody in this group has the label 1."
    assert summary(rows, "CEOD").value is None
    assert summary(rows, "FDPD_raw").verdict == "no_evidence"
    assert_nothing_is_unexplained(company.view("fairness"))


def test_campaigns_with_broken_metadata_or_no_attribute_values_are_not_audited(anywhere):
    company = anywhere
    campaign(company, "broken", FAIR, UNFAIR, size=40)
    company.rows["experiments"][0]["control"] = "placebo"
    company.audit()
    assert company.view("fairness")["reason"].str.contains("metadata check failed").all()

    company.experiment("unknown")
    for variant in ("control", "treatment"):
        group(company, "unknown", variant, 100, 0.5, amount=None, country=None)
    company.audit()
    assert set(treatment(company, "unknown")["verdict"]) == {"not_audited"}
    assert by_group(treatment(company, "unknown"), "CEOA") == {"(missing)": 0.5}
    assert_nothing_is_unexplained(company.view("fairness"))


def test_sources_are_optional(company):
    campaign(company, "coupons", FAIR, UNFAIR, size=400)
    company.settings["sources"] = {"labels": False}
    company.audit()
    rows = treatment(company, "coupons")
    coverage = rows[rows["family"] == "coverage"]
    assert set(coverage["reason"]) == {"The coverage indices need the `labels` source."}
    assert summary(rows, "FDPD_raw").queued

    company.settings["attributes"] = []
    company.audit()
    assert treatment(company, "coupons")["reason"].str.contains("`attributes`").all()

    company.settings["sources"] = {"offers": False}
    company.audit()
    assert company.view("fairness").empty


def test_unusable_values_stop_only_their_own_family(anywhere):
    company = anywhere
    for name, amount in {"negative": -1.0, "nan": math.nan, "huge": 1e300, "tiny": 1e-300}.items():
        ids = campaign(company, name, FAIR, FAIR, size=60)["treatment", "BR"]
        company.add("offers", experiment=name, unit_id=ids[0], day=day(2), amount=amount)
    ids = campaign(company, "label", FAIR, FAIR, size=60)["treatment", "BR"]
    company.add("labels", experiment="label", unit_id=ids[:2], label=2)
    company.audit()
    for name in ("negative", "nan", "huge", "tiny", "label"):
        rows = treatment(company, name)
        stopped = {
            index: row.reason[:24]
            for index in ("CEOD", "EDPD_raw", "FDPD_raw")
            if (row := summary(rows, index)).verdict == "not_audited"
        }
        expected = {"tiny": {}, "label": {"CEOD": "Found 2 units with a lab"}}
        assert stopped == expected.get(name, {"EDPD_raw": "Found 1 unit with an amo"})


def test_a_row_that_fails_the_sql_stops_only_its_own_experiment(company):
    company.types = {"amount": pa.string(), "label": pa.string()}
    for name in ("bad_amount", "sound", "bad_label"):
        campaign(company, name, SILENT, UNFAIR, amount="5", label="1")
    company.add("offers", experiment="bad_amount", unit_id=1, day=day(2), amount="five")
    company.add("labels", experiment="bad_label", unit_id=1, label="yes")
    labels = "select experiment, unit_id, label::int::boolean as label from labels"
    company.settings["sources"] = {"labels": labels}
    company.audit()
    assert company.queue() == {"sound": "disparity", "bad_label": "disparity"}
    assert treatment(company, "bad_amount")["reason"].str.contains("the column amount of").all()
    assert "`labels` failed" in summary(treatment(company, "bad_label"), "CEOD").reason
    assert summary(treatment(company, "sound"), "CEOD").queued
    assert company.impact("bad_amount").verdict == "no_evidence"


@pytest.mark.parametrize(("window", "reached"), [("exposure", 0.5), ("calendar", 1.0)])
def test_offers_count_by_the_projects_window_rule(anywhere, window, reached):
    """Everyone gets an offer on day 5, and half of them enter only on day 9."""
    anywhere.settings |= {"attributes": ["country"], "window": window}
    anywhere.experiment("e")
    for variant, country, on in product(("control", "treatment"), ("BR", "DE"), (1, 9)):
        ids = anywhere.units([1] * 50, country=country)
        anywhere.assign("e", variant, ids, on)
        anywhere.add("offers", experiment="e", unit_id=ids, day=day(5), amount=5.0)
        anywhere.add("labels", experiment="e", unit_id=ids, label=1)
    anywhere.audit()
    rows = anywhere.view("fairness", index_name="CEOA")
    assert rows["value"].tolist() == [reached] * 4
    assert set(anywhere.view("fairness")["window_rule"]) == {window}


def test_fairness_shares_the_budget_and_the_obstacles_of_the_impacts(company):
    company.settings["sources"] = {"offers": False}
    ids = campaign(company, "coupons", FAIR, FAIR)
    company.add("activity", unit_id=ids["treatment", "BR"][:60], day=END, sessions=5.0)
    company.audit()
    alone = company.impact("coupons")

    del company.settings["sources"]
    campaign(company, "mismatch", SILENT, UNFAIR)
    group(company, "mismatch", "treatment", 300, 0.8, country="DE")
    company.audit()
    assert company.impact("coupons").p_value == approx(alone.p_value)
    assert company.impact("coupons").p_adjusted > 2 * alone.p_adjusted
    assert treatment(company, "mismatch")["reason"].str.contains("sample_ratio").all()
    assert company.queue()["mismatch"] == "data_quality"


@pytest.mark.parametrize(("size", "as_of", "reason"), [(200, 2, "Too early"), (40, 14, "Too few")])
def test_young_and_small_experiments_get_numbers_but_no_verdict(company, size, as_of, reason):
    campaign(company, "coupons", SILENT, {"BR": 0, "DE": 1}, size=size)
    for row in company.rows["offers"]:
        row["day"] = day(1)
    company.audit(day(as_of))
    row = summary(treatment(company, "coupons"), "CEOD")
    assert (row.value, row.verdict) == (0.5, "not_audited")
    assert row.reason.startswith(reason)
    assert company.queue() == {}


def test_the_demo_has_a_fair_campaign_and_an_unfair_one(company):
    company.settings = {key: value for key, value in SETTINGS.items() if key != "embedded"}
    with company.cursor() as cursor:
        for name, rows in simulate(END).items():
            create_table(cursor, name, pa.Table.from_pandas(rows, preserve_index=False))
    company.audit()
    assert company.queue() == {each.name: each.kind for each in PLANTED if each.kind}
    flagged = company.view("fairness", verdict="disparity")
    assert set(
        zip(flagged["experiment"], flagged["variant"], flagged["attribute"], strict=True)
    ) == {
        ("loyalty_coupons", "treatment", "network_strength"),
        ("weekend_coupons", "everyone", "network_strength"),
    }
    assert (
        summary(flagged[flagged["experiment"] == "loyalty_coupons"], "CEOD").worst_group == "weak"
    )
