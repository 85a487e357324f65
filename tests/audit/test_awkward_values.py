"""Awkward metric sources and `units` tables."""

import math
from datetime import UTC, datetime

import pyarrow as pa
import pytest
from pytest import approx

from tests import oracle
from tests.company import END, counts, day


def metric(value="sessions", source="activity", **settings):
    return {"source": source, "value": value, **settings}


def test_nulls_and_absent_units_count_as_zero(anywhere):
    anywhere.experiment("e")
    anywhere.add("activity", unit_id=[1, 2, 3, 5, None], day=END, sessions=[1, None, 3, 2, 7])
    anywhere.assign("e", "control", [1, 2, 3, 4])
    anywhere.assign("e", "treatment", [5, 6])
    anywhere.audit()

    impact = anywhere.impact("e")
    assert (impact.n_control, impact.mean_control) == (4, 1)
    assert (impact.sitewide_verdict, impact.sitewide_delta) == ("not_audited", None)
    assert "1 in the source of sessions" in anywhere.check("e", "null_ids").detail


def test_column_types(anywhere):
    anywhere.experiment("e")
    anywhere.assign("e", "control", [1, 2])
    anywhere.assign("e", "treatment", [3, 4])
    anywhere.add(
        "activity",
        unit_id=["1", "1", "2", "2", "2", "3"],
        day=[day(n) for n in (1, 2, 1, 2, 3, 1)],
        Small=[2 * 10**9, 2 * 10**9, 0, 0, 0, 1],
        big=[4 * 10**9, 0, 0, 0, 0, 1],
        flag=[True, True, False, True, None, True],
        refunded=[1.0, 0, 0.3, -0.1, -0.2, 1],
    )
    anywhere.types["Small"] = pa.int32()
    anywhere.settings["metrics"] = {
        name: metric(name) for name in ("small", "big", "flag", "refunded")
    }
    anywhere.settings["metrics"] |= {
        "rows": metric(1),
        "money": metric("cast(refunded as decimal(9, 2))"),
    }
    anywhere.audit()

    rows = anywhere.view("impacts")
    assert dict(zip(rows["metric"], rows["mean_control"], strict=True)) == approx(
        {"small": 2e9, "big": 2e9, "flag": 1.5, "refunded": 0.5, "rows": 2.5, "money": 0.5}
    )
    assert anywhere.impact("e", metric="money").active_share_control == 0.5


@pytest.mark.parametrize("kind", ["uuid", "text", "numeric"])
def test_kinds_of_id(company, kind):
    company.simple("e", counts(150), counts(150, 1))
    company.save()
    change = "md5(unit_id::text)" if kind != "numeric" else "unit_id + 1e20"
    for table in ("assignments", "activity", "units"):
        company.sql(f"alter table {table} alter unit_id type {kind} using ({change})::{kind}")
    company.audit(save=False)
    assert company.impact("e").atkinson_control == approx(oracle.atkinson(counts(150), 0.2))


def test_a_bad_total_stops_only_its_metric_and_experiment(anywhere):
    bad = {
        "negative": [-5, -1],
        "nan": [math.nan],
        "infinite": [math.inf, -math.inf],
        "huge": [1e101],
    }
    for name, values in bad.items():
        anywhere.simple(name, [*values, *counts(150)], counts(150, 1))
    anywhere.simple("sound", [1e-300, *[1e99] * 9, *counts(150)], [*[1e99] * 9, *counts(150, 1)])
    anywhere.settings["metrics"] = {
        "sessions": metric(negative_as_zero=False),
        "rows": metric(1),
        "floored": metric(negative_as_zero=True),
    }
    anywhere.audit()

    for name, values in bad.items():
        impact = anywhere.impact(name, metric="sessions")
        assert (impact.verdict, impact.delta, impact.mean_control) == ("not_audited", None, None)
        assert f"for {len(values)} unit" in impact.reason
        assert not anywhere.check(name, "invalid_values").passed
        assert anywhere.impact(name, metric="rows").verdict == "no_evidence"
    floored = anywhere.impact("negative", metric="floored")
    assert floored.atkinson_control == approx(oracle.atkinson([0, 0, *counts(150)], 0.2))
    sound = anywhere.impact("sound", metric="sessions")
    assert (sound.verdict, sound.sitewide_verdict) == ("no_evidence", "not_audited")
    assert "6 units of the site" in sound.sitewide_reason
    assert anywhere.queue() == {}


def test_a_value_that_fails_the_shared_statement(anywhere):
    anywhere.simple("e", counts(150), counts(150, 1))
    failing = "cast(case when sessions = 0 then 'oops' else '1' end || '' as integer)"
    anywhere.settings["metrics"] |= {"broken": metric(failing), "rows": metric(1)}
    anywhere.audit()

    broken = anywhere.impact("e", metric="broken")
    assert (broken.verdict, broken.n_control) == ("not_audited", 150)
    assert "The SQL of broken failed" in broken.reason
    assert set(anywhere.view("impacts")["verdict"][1:]) == {"no_evidence"}

    anywhere.settings["metrics"] = {"broken": metric(failing, cap_percentile=99)}
    anywhere.audit()
    assert anywhere.impact("e").verdict == "not_audited"
    assert anywhere.check("e", "sample_ratio").passed


def test_zeros_and_equal_values(anywhere):
    anywhere.simple("zeros", [0] * 150, [0] * 150)
    anywhere.simple("one_zero", [0] + [2] * 149, [3] * 150)
    anywhere.simple("equal", [0.1] * 150, [0.7] * 150)
    anywhere.settings["epsilon"] = [0.2, 1, 2]
    anywhere.audit()

    for epsilon in (0.2, 1, 2):
        zeros, equal = (anywhere.impact(name, epsilon=epsilon) for name in ("zeros", "equal"))
        assert (zeros.verdict, zeros.atkinson_control) == ("not_audited", None)
        assert "All totals are zero" in zeros.reason
        assert (equal.atkinson_control, equal.delta, equal.verdict) == (0, 0, "no_evidence")
    assert anywhere.impact("one_zero", epsilon=0.2).verdict == "no_evidence"
    one_zero = anywhere.impact("one_zero", epsilon=1)
    assert (one_zero.verdict, one_zero.delta, one_zero.mean_treatment) == ("not_audited", None, 3)
    assert one_zero.reason.startswith("The total is zero for 1 unit,")


def test_days_are_the_projects_whatever_the_databases_zone(anywhere):
    late = datetime(2026, 3, 14, 23, 30, tzinfo=UTC)
    anywhere.experiment("e")
    anywhere.assign("e", "control", [1, 2])
    anywhere.assign("e", "treatment", [3, 4])
    anywhere.add("assignments", experiment="e", unit_id=5, variant="treatment", assigned_at=late)
    anywhere.add("activity", unit_id=[1, 3], day=[late, late.replace(day=2)], sessions=8)
    database = anywhere.sql("select current_database()").iloc[0, 0]
    anywhere.sql(f"alter database {database} set timezone = 'Asia/Tokyo'")
    anywhere.sql(f"alter database {database} set datestyle = 'German'")

    anywhere.audit()
    assert (anywhere.impact("e").mean_control, anywhere.impact("e").n_treatment) == (4, 3)
    assert anywhere.check("e", "freshness").passed
    anywhere.settings["timezone"] = "Asia/Tokyo"
    anywhere.audit()
    assert (anywhere.impact("e").mean_control, anywhere.impact("e").n_treatment) == (0, 2)


def test_repeated_and_late_units(anywhere):
    control, treatment, rest = counts(150), counts(150, 1), counts(300, 2)
    anywhere.simple("e", control, treatment)
    ids = anywhere.units(rest, country="DE")
    anywhere.add("units", unit_id=ids[:5], country="DE")
    anywhere.add("units", unit_id=ids[5:8], country="FR")
    anywhere.units([500] * 10, joined_on=day(15))
    anywhere.settings["attributes"] = ["country"]
    anywhere.audit()

    expected = oracle.compare([[control, treatment]], 0.2, rest)["delta"]
    assert anywhere.impact("e").sitewide_delta == approx(expected, rel=1e-9)
    check = anywhere.check("e", "units")
    assert not check.passed
    assert "country (3 units)" in check.detail


def test_empty_and_stale_sources(anywhere):
    anywhere.simple("e", counts(150), counts(150, 1))
    anywhere.add("orders", unit_id=1, day=day(-3), total=1.0)
    anywhere.add("clicks", unit_id=range(300), day=day(13), clicks=counts(300, 3))
    anywhere.settings["metrics"] |= {
        "orders": metric("total", "orders"),
        "clicks": metric("clicks", "clicks", daily=True),
    }
    anywhere.audit()

    orders = anywhere.impact("e", metric="orders")
    assert orders.verdict == "not_audited"
    assert orders.reason.startswith("No data")
    assert not anywhere.check("e", "empty_sources").passed
    assert anywhere.impact("e", metric="clicks").verdict == "no_evidence"
    freshness = anywhere.check("e", "freshness")
    assert not freshness.passed
    assert f"clicks (newest: {day(13)})" in freshness.detail
    assert anywhere.queue() == {}


def test_traffic_that_the_site_cannot_hold(company):
    company.simple("e", counts(500), counts(500, 1), traffic=0.01)
    company.audit()
    impact = company.impact("e")
    assert (impact.verdict, impact.sitewide_verdict) == ("no_evidence", "not_audited")
    assert "Check traffic" in impact.sitewide_reason
