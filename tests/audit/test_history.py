"""Each unit's history narrows the intervals, and never costs a verdict."""

import numpy as np
import pytest
from pytest import approx

from tests import oracle
from tests.company import day

UNITS = 600


def returning_users(company, name="e", seed=0, earlier=lambda history: history):
    """Returns the totals and the histories, control's first. Nothing has an effect."""
    random = np.random.default_rng(seed)
    rate = random.gamma(1, 8, 2 * UNITS)
    totals, history = random.poisson(rate) + 1.0, earlier(random.poisson(2 * rate) * 1.0)
    ids = np.concatenate(company.simple(name, totals[:UNITS], totals[UNITS:]))
    company.add("activity", unit_id=ids, day=day(-27), sessions=history)
    company.add("activity", unit_id=ids, day=day(-28), sessions=random.random(2 * UNITS))
    return totals, history


def test_the_figures_follow_from_the_adjusted_means(company):
    totals, history = returning_users(company)
    company.settings["metrics"]["plain"] = company.settings["metrics"]["sessions"] | {
        "adjust": False
    }
    company.audit()

    adjusted, plain = (company.impact("e", metric=name) for name in ("sessions", "plain"))
    pairs = oracle.adjusted(totals, history, [0] * len(totals), 0.2)
    for name, value in oracle.compare([[pairs[:UNITS], pairs[UNITS:]]], 0.2).items():
        assert getattr(adjusted, name) == approx(value, rel=1e-9), name
    assert adjusted.delta_from_activity + adjusted.delta_among_active == approx(adjusted.delta)
    assert adjusted.variance_ratio == approx((plain.std_error / adjusted.std_error) ** 2)
    assert (adjusted.variance_ratio > 2, plain.variance_ratio) == (True, 1)
    assert plain.mean_control == approx(totals[:UNITS].mean())
    assert company.check("e", "prior_balance").passed


def test_arms_that_differed_before_the_start_stay_unadjusted(company):
    totals, _ = returning_users(company, earlier=lambda h: h * np.repeat([1, 1.5], UNITS))
    returning_users(company, "sound", seed=1)
    company.audit()

    check, impact = company.check("e", "prior_balance"), company.impact("e")
    assert (check.severity, "differed in sessions" in check.detail) == ("warning", True)
    assert (impact.variance_ratio, impact.mean_control) == (1, approx(totals[:UNITS].mean()))
    assert company.impact("sound").variance_ratio > 2
    assert company.queue() == {}


@pytest.mark.parametrize("bad", [-5.0, np.nan, np.inf, 1e200, 0.0])
def test_a_history_that_cannot_be_used_counts_as_none(company, bad):
    totals, history = returning_users(
        company, earlier=lambda h: np.where(np.arange(len(h)) % 100, h, bad)
    )
    company.settings["epsilon"] = [0.2, 1, 2]
    company.audit()

    assert set(company.view("impacts")["verdict"]) == {"no_evidence"}
    history[::100] = 0
    pairs = oracle.adjusted(totals, history, [0] * len(totals), 0.2)
    assert company.impact("e", epsilon=0.2).mean_control == approx(pairs[:UNITS, 0].mean())


def test_a_row_of_the_history_that_fails_the_sql_costs_only_the_adjustment(anywhere):
    totals, _ = returning_users(anywhere)
    value = "cast(case when day < date '2026-03-01' then 'oops' else '1' end as integer) * sessions"
    anywhere.settings["metrics"]["sessions"]["value"] = value
    anywhere.audit()

    impact = anywhere.impact("e")
    assert (impact.verdict, impact.variance_ratio) == ("no_evidence", 1)
    assert impact.mean_control == approx(totals[:UNITS].mean())
