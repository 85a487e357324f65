"""The site's trend against a calculation on units, and the ledger against the stored audits."""

import json
import logging
import re
from datetime import date

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from ineq_core.audit.experiment import Window
from ineq_core.audit.trend import GRAINS
from ineq_core.config import Project
from ineq_core.steps.site import update_trend
from tests.company import END, START, counts, day
from tests.web.shop import client_of, words

MARCH = Window(START, day(31))
WEEKS = [day(n) for n in (2, 9, 16, 23)]


def live(company, days=range(1, 32), size=400):
    """Daily activity. Light users fade from day 16, and a tenth of all join on day 12."""
    random = np.random.default_rng(0)
    units = pd.DataFrame(
        {"unit_id": range(10_001, 10_001 + size), "rate": random.gamma(1, 1, size)}
    )
    units["joined_on"] = [day(12) if n % 10 == 0 else None for n in range(size)]
    company.add("units", unit_id=units["unit_id"], joined_on=units["joined_on"])
    for number in days:
        rate = units["rate"] * np.where((units["rate"] < 0.5) & (number >= 16), 0.05, 1)
        sessions = random.poisson(rate).astype(float)
        active = units["unit_id"][sessions > 0]
        company.add("activity", unit_id=active, day=day(number), sessions=sessions[sessions > 0])
    company.experiment("idle")
    company.assign("idle", "control", [10_001])
    return units


def update(company, days=MARCH, **options):
    with company.workspace() as workspace:
        update_trend(workspace, GRAINS, days, **options)
    return company.view("site_trend")


def expected(x, epsilon):
    """The index, and its standard error by the jackknife."""

    def index(mean_x, mean_y):
        return 1 - mean_y ** (1 / (1 - epsilon)) / mean_x

    n, y = len(x), x ** (1 - epsilon)
    without = index((x.sum() - x) / (n - 1), (y.sum() - y) / (n - 1))
    return index(x.mean(), y.mean()), without.std() * np.sqrt(n - 1)


def test_the_trend_matches_a_calculation_on_units(anywhere):
    company, units = anywhere, live(anywhere)
    plain = company.settings["metrics"]["sessions"]
    company.settings["metrics"] = {
        "sessions": plain | {"epsilon": [0.2, 0.5, 2]},
        "capped": plain | {"cap_percentile": 90},
        "first_days": plain | {"days": 3},
    }
    company.add("units", unit_id=10_002)
    company.add("activity", unit_id=[1, None], day=day(10), sessions=500.0)
    company.save()
    rows, facts = update(company), pd.DataFrame(company.rows["activity"])

    assert len(rows) == 5 * 4
    for row in rows.itertuples():
        last = day(31) if row.grain == "month" else row.period + pd.Timedelta(days=6)
        ids = units["unit_id"][[not each or each <= last for each in units["joined_on"]]]
        totals = facts[facts["day"].between(row.period, last)].groupby("unit_id")["sessions"].sum()
        x = totals.reindex(ids, fill_value=0).to_numpy()
        if row.metric == "capped":
            x = x.clip(max=np.percentile(x[x > 0], 90))
        assert (row.n, row.mean, row.doubt) == (len(x), approx(x.mean()), None)
        if row.epsilon == 2:
            assert row.atkinson is None and "totals of zero" in row.reason
            continue
        index, error = expected(x, row.epsilon)
        assert row.atkinson == approx(index, rel=1e-9)
        assert [index - row.ci_low, row.ci_high - index] == approx([1.96 * error] * 2, rel=0.03)
    assert sorted(set(rows.query("grain == 'week'")["period"])) == WEEKS


def test_a_night_computes_only_what_can_still_change(company, monkeypatch, caplog):
    live(company)
    company.save()
    caplog.set_level(logging.INFO, "ineq.sql")

    def periods_read(number):
        monkeypatch.setattr(Project, "yesterday", lambda _: day(number))
        caplog.clear()
        update(company, Window(day(2), day(number)))
        return sorted(set(re.findall(r"cast\('(\S+)' as date\) as entry_day", caplog.text)))

    assert periods_read(14) == [str(day(2))]
    assert periods_read(15) == periods_read(16) == periods_read(17) == [str(day(9))]
    assert periods_read(18) == [] and "sql/" not in caplog.text
    company.settings["metrics"]["sessions"]["cap"] = 5
    company.save()
    assert periods_read(19) == [str(day(2)), str(day(9))]


def test_missing_days_are_no_rise_and_a_stored_index_outlasts_its_rows(company):
    live(company, days=[n for n in range(1, 32) if n not in (24, 25, 26)])
    company.settings["metrics"]["sessions"]["daily"] = True
    company.settings["metrics"]["broken"] = {"source": "activity", "value": "1 / (sessions - 1)"}
    company.save()
    before = update(company)
    weeks = before.query("grain == 'week' and metric == 'sessions'")
    assert [bool(doubt) for doubt in weeks["doubt"]] == [False, False, False, True]
    assert before.query("metric == 'broken'")["reason"].str.contains("SQL of broken failed").all()
    with client_of(company) as app:
        text = words(app.get("/site").text)
    assert re.search(r"rose from \S+ in the week of 2 Mar 2026 to \S+ in the week of 16 Mar", text)
    assert "Left out: the week of 23 Mar 2026. In doubt:" in text

    company.sql("delete from activity where day < %s", day(12))
    after = update(company, anew=True).query("grain == 'week' and metric == 'sessions'")
    assert after["atkinson"].tolist() == weeks["atkinson"].tolist()


@pytest.fixture
def launched(company):
    live(company)
    for seed, (name, shipped, power) in enumerate(
        [
            ("wider", " Treatment", 1.5),
            ("calm", "treatment", 1),
            ("kept", "control", 1.5),
            ("typo", "b", 1),
            ("open", None, 1),
        ]
    ):
        company.experiment(name, shipped=shipped)
        for variant, values in (
            ("control", counts(300, seed)),
            ("treatment", counts(300, seed + 9) ** power),
        ):
            ids = company.units([0] * 300, on=1)
            company.assign(name, variant, ids)
            for number in range(1, 32):
                company.add("activity", unit_id=ids, day=day(number), sessions=values * 0.1)
    company.experiment(
        "old", start_date=date(2025, 1, 1), end_date=date(2025, 1, 9), shipped="treatment"
    )
    company.audit()
    return company


def test_the_ledger_adds_up_what_shipped_and_names_what_it_cannot_count(launched):
    [total] = json.loads(launched.cli("ledger", "--json").stdout)
    shipped = [launched.impact(name) for name in ("wider", "calm")]
    delta = sum(row.sitewide_delta for row in shipped)
    margin = 1.96 * np.hypot(*(row.sitewide_std_error for row in shipped))
    assert (total["launches"], total["not_counted"]) == (2, 2)
    found = total["sitewide_delta"], total["ci_low"], total["ci_high"]
    assert found == approx((delta, delta - margin, delta + margin), rel=1e-4)
    assert total["shrunken_ci_low"] < total["shrunken_delta"] < total["shrunken_ci_high"]
    text = launched.cli("ledger").stdout
    assert "typo: `shipped` names none" in text and "old: It has no audited result" in text
    assert "no launch" in launched.cli("ledger", "--from", day(15)).stdout

    printed = launched.cli("trend", "--from", START, "--to", day(31), "--json")
    assert [row["period"] for row in json.loads(printed.stdout)] == list(map(str, WEEKS))
    opening = launched.cli("digest").stdout.splitlines()[2]
    assert re.match(r"Inequality in sessions .* 2 launches raised it: .* Not counted: 1\.", opening)
    with client_of(launched) as app:
        page = app.get("/site", params={"from": START, "to": "", "by": "week"}).text
        assert page.count('class="moment"') == 3
        assert f"name=wider&amp;as_of={END}" in page
        assert opening in words(app.get("/digest").text)
        for query in ("from=0001-01-01", "to=0001-01-01", "from=2999-01-01", "by=day"):
            assert app.get(f"/site?{query}").status_code == 400


def test_without_units_the_command_says_what_is_missing(company):
    live(company)
    del company.rows["units"]
    company.save()
    done = company.cli("trend")
    assert (done.returncode, "needs the `units` source" in done.stderr) == (2, True)
