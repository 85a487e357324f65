"""Units count from the day on which they enter: late entry, early assignments and restarts."""

from datetime import timedelta

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from ineq_core.stats import entry_balance
from ineq_core.steps.backfill import backfill
from ineq_core.steps.calibrate import calibrate
from tests import oracle
from tests.company import END, START, counts, day


def late_entry(company, name, control_logged_at_start=False):
    """Both arms hold the same 500 people. Treated, each has 30% more from its entry on."""
    random = np.random.default_rng(0)
    daily = random.poisson(random.gamma(2, 1, (500, 1)), (500, 14))
    entry = random.integers(1, 15, 500)
    since = np.arange(1, 15) >= entry[:, None]
    company.experiment(name)
    for variant, values in (("control", daily), ("treatment", daily * np.where(since, 1.3, 1))):
        ids = np.array(company.units(values[:, 0], on=1))
        for on in range(1, 15):
            if on > 1:
                company.add("activity", unit_id=ids, day=day(on), sessions=values[:, on - 1] * 1.0)
            logged_on = 1 if control_logged_at_start and variant == "control" else on
            company.assign(name, variant, ids[entry == on], logged_on)
    return daily, since


def test_an_even_gain_from_exposure_on_is_no_change(company):
    daily, since = late_entry(company, "e")
    metric = company.settings["metrics"]["sessions"]
    company.settings["metrics"]["papers"] = metric | {"window": "calendar"}
    company.audit()

    exposure, calendar = (company.impact("e", metric=name) for name in ("sessions", "papers"))
    assert (exposure.window_rule, calendar.window_rule) == ("exposure", "calendar")
    assert (exposure.lift, exposure.delta) == approx((0.3, 0), abs=1e-12)
    assert exposure.mean_control == approx((daily * since).sum() / 500)
    assert calendar.lift == approx(0.3 * (daily * since).sum() / daily.sum())
    assert all(company.view("checks")["passed"])

    with company.workspace() as workspace:
        rows = calibrate(workspace, experiment="e", repeats=100).rows
    indices = {row.metric: row.atkinson for row in rows}
    own = (daily * since).sum(axis=1)
    assert indices["sessions"] == approx(oracle.atkinson(np.r_[own, 1.3 * own], 0.2))
    assert indices["papers"] < indices["sessions"]


def test_arms_that_were_logged_at_different_points_fall_back_to_the_calendar(company):
    daily, _ = late_entry(company, "e", control_logged_at_start=True)
    company.audit()

    check, impact = company.check("e", "entry_balance"), company.impact("e")
    assert (check.passed, check.severity) == (False, "warning")
    assert "control 1.0, treatment 7." in check.detail
    assert company.check("e", "sample_ratio").passed
    assert (impact.window_rule, impact.mean_control) == ("calendar", approx(daily.sum() / 500))
    assert "calendar window" in impact.reason
    assert company.queue() == {}


def test_a_unit_counts_only_once_it_has_had_all_its_days(company):
    company.simple("e", counts(150), counts(150, 1))
    metric = company.settings["metrics"]["sessions"]
    company.settings["metrics"] = {"whole": metric | {"days": 14}, "longer": metric | {"days": 15}}
    company.audit()

    whole, longer = (company.impact("e", metric=name) for name in ("whole", "longer"))
    assert (whole.verdict, whole.mean_control) == ("no_evidence", approx(counts(150).mean()))
    assert (longer.verdict, longer.n_control, longer.delta) == ("not_audited", 0, None)
    assert longer.reason.startswith("Too early: no unit has had 15 days.")


def test_early_assignments(anywhere):
    for name, assigned_from in (("listed", None), ("old_list", None), ("declared", day(-30))):
        anywhere.experiment(name, assigned_from=assigned_from)
        on = -6 if name == "listed" else -7
        anywhere.arm(name, "control", counts(150), on)
        anywhere.arm(name, "treatment", counts(150, 1), on)
    control, _ = anywhere.simple("redrawn", counts(150), counts(150, 1))
    anywhere.assign("redrawn", "treatment", control[:40], on=0)
    anywhere.audit()

    for name in ("listed", "declared"):
        assert anywhere.impact(name).n_control == 150
        assert anywhere.check(name, "early_assignments").passed
    old = anywhere.check("old_list", "early_assignments")
    assert (old.severity, old.observed) == ("warning", 300)
    assert "set assigned_from" in old.detail
    assert anywhere.impact("old_list").verdict == "not_audited"
    assert anywhere.impact("redrawn").n_control == 150
    assert anywhere.check("redrawn", "crossovers").observed == 0
    assert "For 40 units" in anywhere.check("redrawn", "early_assignments").detail
    assert anywhere.queue() == {}


def test_each_run_of_a_restart_has_its_own_dates_and_rows(company):
    company.experiment("e", end_date=day(6))
    company.experiment("e", {}, start_date=day(8))
    first, second = counts(400), counts(400, 1)
    ids = company.units(first, on=6)
    company.add("activity", unit_id=ids, day=END, sessions=second)
    for on, control, treatment in ((5, ids[:200], ids[200:]), (8, ids[:300:2], ids[1:300:2])):
        company.assign("e", "control", control, on)
        company.assign("e", "treatment", treatment, on)
    company.save()
    with company.workspace() as workspace:
        assert backfill(workspace, START, END).ends == [("e", day(6)), ("e", END)]
    company.audit(END + timedelta(1), save=False)

    assert company.impact("e", as_of=day(6)).mean_control == approx(first[:200].mean())
    for as_of in (END, END + timedelta(1)):
        restart = company.impact("e", as_of=as_of)
        assert (restart.n_control, restart.mean_control) == (150, approx(second[:300:2].mean()))
        assert company.check("e", "crossovers", as_of=as_of).observed == 0
        assert company.check("e", "early_assignments", as_of=as_of).passed
    assert company.queue() == {}


def test_entry_balance_is_scipys_tests():
    table = np.array([[300.0, 260], [200, 210], [100, 150]])
    arms = [np.repeat(range(3), arm.astype(int)) for arm in table.T]
    smaller = min(stats.kruskal(*arms).pvalue, stats.chi2_contingency(table).pvalue)
    assert entry_balance.test([table])[0] == approx(2 * smaller)


@pytest.mark.parametrize("treated", [0.5, 0.03])
def test_entry_balance_seldom_fails_arms_that_entered_alike(treated):
    random = np.random.default_rng(0)
    expected = np.outer(1500 * 0.6 ** np.arange(28), [1 - treated, treated])
    p_values = [entry_balance.test([random.poisson(expected) * 1.0])[0] for _ in range(3000)]
    assert np.mean(np.array(p_values) < 0.01) <= 0.015
