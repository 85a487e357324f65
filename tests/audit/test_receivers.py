"""The other side of a market. Expected values are computed here from the orders."""

import hashlib

import numpy as np
import pandas as pd
import pytest

from benchmarks.calibration import sellers as simulated
from ineq_core.config import parse_project
from ineq_core.errors import InputError
from ineq_core.steps.calibrate import calibrate
from ineq_core.steps.deep_dive import dive
from tests.company import day

SALES = {"source": "orders", "value": "amount", "measured_over": "seller_id", "direction": "higher"}


def market(company, name, seed, treated_share=0.5, steepness=1.0, buyers=4000, **logged):
    """Its orders, each with its buyer's arm. Sellers' ids overlap with the buyers'."""
    arm, placed = simulated.orders(
        np.random.default_rng(seed), 400, buyers, treated_share, steepness
    )
    company.experiment(name, {"control": 1 - treated_share, "treatment": treated_share})
    ids = np.array(
        company.units(np.ones(buyers), country=np.take(["DE", "US"], np.arange(buyers) % 2))
    )
    company.assign(name, np.take(["control", "treatment"], arm).tolist(), ids, **logged)
    placed = placed.assign(unit_id=ids[placed["buyer"]], arm=arm[placed["buyer"]])
    add(company, placed, [day(1 + number % 14) for number in placed["day"].tolist()])
    return placed, np.bincount(arm)


def add(company, placed, days):
    columns = {"unit_id": "unit_id", "seller_id": "seller", "amount": "amount"}
    company.add("orders", day=days, **{name: placed[c].tolist() for name, c in columns.items()})


def index(totals):
    return 1 - (totals**0.8).mean() ** 1.25 / totals.mean()


def by_hand(placed, sizes, side):
    """An arm's sellers' totals, and the jackknife's variance of their index."""
    digests = (hashlib.md5(f"giver:{each}".encode()).hexdigest() for each in placed["unit_id"])
    lot = np.array([int(digest[6::-1], 16) for digest in digests])
    kept = (placed["arm"] == side) & (lot < 2**28 * sizes.min() / sizes[side])
    table = pd.crosstab(placed["seller"], lot % 128, placed["amount"] * kept, aggfunc="sum").fillna(
        0
    )
    totals = table.sum(axis=1)
    return totals, 127 * np.var([index((totals - table[block]).clip(lower=0)) for block in table])


def test_a_buyers_test_that_favours_the_large_sellers_is_found(anywhere):
    anywhere.settings = {"metrics": {"sales": SALES}, "attributes": ["country"]}
    placed, sizes = market(anywhere, "ranking", 1, steepness=1.5)
    uneven = market(anywhere, "uneven", 2, treated_share=0.1)
    add(anywhere, placed[placed["arm"] == 0], day(-3))
    anywhere.audit()

    assert anywhere.queue() == {"ranking": "increase"}
    for name, orders in (("ranking", (placed, sizes)), ("uneven", uneven)):
        found = anywhere.impact(name)
        (control, first), (treatment, second) = (by_hand(*orders, side) for side in (0, 1))
        assert found.n_control == found.n_treatment == len(control)
        assert found.mean_treatment == pytest.approx(treatment.mean())
        assert found.atkinson_control == pytest.approx(index(control))
        assert found.atkinson_treatment == pytest.approx(index(treatment))
        assert found.variance_control == pytest.approx(first, rel=0.1)
        assert found.variance_treatment == pytest.approx(second, rel=0.1)
        assert (found.sitewide_delta, found.sitewide_verdict) == (None, "not_audited")
    found = anywhere.impact("ranking")
    assert f"Over the {found.n_control} sellers that got anything" in found.reason
    assert anywhere.view("groups").empty

    with anywhere.workspace() as workspace:
        [deep] = dive(workspace, "ranking")
        [quiet] = dive(workspace, "uneven")
        [row] = calibrate(workspace, repeats=100).rows
    assert deep.analysis.delta.value == pytest.approx(found.delta)
    assert deep.analysis.delta.high == pytest.approx(found.ci_high, rel=0.01)
    assert quiet.analysis.delta.value == pytest.approx(anywhere.impact("uneven").delta)
    assert deep.analysis.deciles[4].lift.high < 0 < deep.analysis.deciles[9].lift.value
    [earlier] = deep.analysis.breakdowns
    assert sum(group.units.control for group in earlier.groups) <= found.n_control
    assert earlier.groups[1].lift.high < 0 < earlier.groups[-1].lift.value
    assert "cannot be calibrated" in row.reason


def test_what_cannot_be_measured_over_sellers_says_why(company):
    unnamed = "select *, nullif(seller_id % 5, 0) as shop_id from orders"
    company.settings["metrics"] = {
        "sales": SALES,
        "unnamed": SALES | {"source": unnamed, "measured_over": "shop_id"},
        "few": SALES
        | {"source": "select *, seller_id % 5 as shop from orders", "measured_over": "shop"},
        "bad": SALES
        | {"source": "select *, 1 / (seller_id % 5) as shop from orders", "measured_over": "shop"},
    }
    market(company, "plain", 1, cluster_id=None)
    market(company, "by_account", 2, buyers=600, cluster_id=range(600))
    company.audit()
    for experiment, metric, cause in (
        ("by_account", "sales", "this experiment has clusters"),
        ("plain", "unnamed", "of its total has no shop"),
        ("plain", "few", "Too few shops"),
        ("plain", "bad", "cannot be read"),
    ):
        found = company.impact(experiment, metric=metric)
        assert found.verdict == "not_audited"
        assert cause in found.reason
        assert found.delta is None or metric == "few"
    assert company.impact("plain", metric="sales").verdict == "no_evidence"


@pytest.mark.parametrize(
    "setting",
    [
        {"days": 7},
        {"cap": 9},
        {"cap_percentile": 99},
        {"adjust": True},
        {"epsilon": 1},
        {"aggregate": "max"},
    ],
)
def test_a_setting_that_does_not_go_with_it_is_refused(setting):
    with pytest.raises(InputError, match=f"measured_over.*{next(iter(setting))}"):
        parse_project({"metrics": {"sales": SALES | setting}})


def test_the_sellers_side_keeps_the_promise_and_has_power():
    assert simulated.ever_queued(500, 0.1, experiments=100)[0] <= 0.05
    assert simulated.ever_queued(500, 0.5, steepness=1.5, experiments=20)[0] >= 0.95


def test_segments_arms_directions_and_volume(company):
    company.engine = "duckdb"
    company.settings["metrics"] = {
        "sales": SALES | {"epsilon": [0.2, 0.5]},
        "complaints": SALES | {"direction": "lower", "epsilon": 1},
    }
    random = np.random.default_rng(5)
    _, placed = simulated.orders(random, 2000, 9000, 0)
    ids, arm = np.array(company.units(np.ones(9000))), np.arange(9000) % 3
    company.experiment("x", {"control": 1, "same": 1, "quiet": 1})
    segments = np.take(["phone", "desktop"], np.arange(9000) % 2).tolist()
    company.assign("x", np.take(["control", "same", "quiet"], arm).tolist(), ids, segment=segments)
    company.experiment("no_orders")
    company.assign("no_orders", ["control", "treatment"] * 150, company.units(np.ones(300)))
    # Half of the third arm's buyers stay away, whichever sellers they would have chosen.
    placed = placed[(arm[placed["buyer"]] < 2) | (placed["buyer"] % 12 < 6)]
    placed = placed.assign(unit_id=ids[placed["buyer"]], arm=arm[placed["buyer"]])
    add(company, placed, [day(1 + number % 14) for number in placed["day"].tolist()])
    company.audit()

    on_phones = placed[placed["buyer"] % 2 == 0].groupby(["seller", "arm"])["amount"].sum()
    totals = on_phones.unstack().reindex(placed["seller"].unique()).fillna(0)
    same = company.impact("x", "phone", variant="same", metric="sales", epsilon=0.2)
    assert same.atkinson_treatment == pytest.approx(index(totals[1]))
    assert same.verdict == "no_evidence"
    burden = company.impact("x", "phone", variant="same", metric="complaints")
    assert burden.atkinson_control == pytest.approx(
        (totals[0] ** 2).mean() ** 0.5 / totals[0].mean() - 1
    )
    quiet = company.impact("x", variant="quiet", metric="sales", epsilon=0.5)
    assert (quiet.verdict, quiet.follows_mean, quiet.gate) == ("increase", True, "fail")
    assert set(company.view("impacts", experiment="no_orders")["verdict"]) == {"not_audited"}
    with company.workspace() as workspace:
        dives = dive(workspace, "x", segment="phone", metric="complaints")
    assert dives[1].analysis.delta.value == pytest.approx(burden.delta)
