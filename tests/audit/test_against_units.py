"""The stored rows against a calculation from the units' own values, on every engine."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

from tests import oracle
from tests.company import counts, day, noon


def assert_matches(row, strata, rest=(), traffic=1.0):
    for name, expected in oracle.compare(strata, row.epsilon).items():
        assert getattr(row, name) == approx(expected, rel=1e-9, abs=1e-13), name
    assert row.p_value == approx(2 * stats.norm.sf(abs(row.delta) / row.std_error), rel=1e-9)
    assert row.ci_high - row.delta == approx(stats.norm.ppf(0.975) * row.std_error)
    sitewide = oracle.compare(strata, row.epsilon, rest, traffic)
    assert row.sitewide_delta == approx(sitewide["delta"], rel=1e-9, abs=1e-13)
    assert row.sitewide_std_error == approx(sitewide["std_error"], rel=1e-9)


def test_arms_metrics_epsilons_and_traffic(anywhere):
    random = np.random.default_rng(1)
    arms = {
        name: random.lognormal(0, 1 + n / 10, 300) for n, name in enumerate(["control", "a", "b"])
    }
    rest = random.lognormal(-1, 1, 3000)
    anywhere.experiment("three", dict.fromkeys(arms, 1), traffic=0.5)
    for name, values in arms.items():
        anywhere.arm("three", name, values)
    anywhere.units(rest)
    anywhere.settings["epsilon"] = [0.2, 1, 2]
    anywhere.settings["metrics"]["doubled_root"] = {
        "source": "select unit_id, day, sqrt(sessions) as root from activity",
        "value": "2 * root",
        "epsilon": 0.5,
    }
    anywhere.audit()

    rows = anywhere.view("impacts")
    assert len(rows) == 2 * 4
    for row in rows.itertuples():
        change = (lambda x: x) if row.metric == "sessions" else (lambda x: 2 * np.sqrt(x))
        order = ["control", row.variant, "a" if row.variant == "b" else "b"]
        assert_matches(row, [[change(arms[name]) for name in order]], change(rest), 0.5)
        assert row.lift == approx(row.mean_treatment / row.mean_control - 1)
        assert row.worth == approx(-row.delta / (1 - row.atkinson_control))
        assert row.equivalent_control == approx(row.mean_control * (1 - row.atkinson_control))
        assert row.settings["epsilon"] == [0.2, 1, 2]


def test_segments_with_their_own_ramps(anywhere):
    anywhere.experiment("strata", {})
    anywhere.weights("strata", {"control": 1, "treatment": 1}, segment="web")
    anywhere.weights("strata", {"control": 4, "treatment": 1}, segment="app")
    anywhere.weights("strata", {"treatment": 4}, segment="app", valid_from=day(8))
    sizes = {
        ("web", 1): (150, 150),
        ("web", 9): (50, 50),
        ("app", 1): (400, 100),
        ("app", 9): (90, 90),
    }
    values = {}
    for seed, ((segment, on), (control, treatment)) in enumerate(sizes.items()):
        values[segment, on] = counts(control, seed) * (1 + seed), counts(treatment, 10 + seed)
        for variant, sample in zip(("control", "treatment"), values[segment, on], strict=True):
            anywhere.arm("strata", variant, sample, on, segment=segment)
    rest = counts(1000, 99)
    anywhere.units(rest)
    anywhere.audit()

    web = [[np.r_[values["web", 1][arm], values["web", 9][arm]] for arm in (0, 1)]]
    app = [values["app", 1], values["app", 9]]
    assert_matches(anywhere.impact("strata"), web + app, rest)
    assert_matches(anywhere.impact("strata", "web"), web, np.r_[rest, *app[0], *app[1]])
    assert_matches(anywhere.impact("strata", "app"), app, np.r_[rest, *web[0]])
    assert all(anywhere.view("checks")["passed"])


@pytest.mark.parametrize("ramps", [2, 20])
def test_many_overlapping_experiments_with_a_messy_log(anywhere, ramps):
    """Many windows, ramps and epsilons, all over the calendar."""
    anywhere.settings |= {"window": "calendar", "adjust": False}
    random = np.random.default_rng(ramps)
    size, last = 400, 24
    facts = pd.DataFrame(
        {
            "unit_id": random.integers(size, size=6000),
            "on": random.integers(-2, last + 3, size=6000),
        }
    ).assign(sessions=lambda rows: random.poisson(1 + rows["unit_id"] % 7))
    anywhere.add(
        "activity",
        unit_id=facts["unit_id"],
        day=[day(int(n)) for n in facts["on"]],
        sessions=facts["sessions"],
    )
    anywhere.add("units", unit_id=range(20, size + 50))
    anywhere.settings["epsilon"] = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9]
    expected = {}
    for number in range(36):
        name, first, end = f"e{number}", 1 + number % 3, last - number % 2
        ramp_days = list(range(4, 4 + ramps)) if number % 4 == 0 else []
        anywhere.experiment(name, start_date=day(first), end_date=day(end))
        for n, on in enumerate(ramp_days):
            anywhere.weights(name, {"treatment": 1.01 + n / 100}, valid_from=day(on))
        log = pd.DataFrame(
            {
                "unit_id": random.integers(size, size=500),
                "on": random.integers(first, last + 2, size=500),
            }
        )
        log["arm"] = (
            random.integers(2, size=size)[log["unit_id"]] + (random.random(500) < 0.05)
        ) % 2
        log["segment"] = random.choice(["x", "y"], 500) if number % 6 == 0 else None
        log["at"] = [noon(int(on)) + pd.Timedelta(seconds=n) for n, on in enumerate(log["on"])]
        variants = np.array(["control", "treatment"])[log["arm"]]
        anywhere.add(
            "assignments",
            experiment=name,
            unit_id=log["unit_id"],
            variant=variants,
            assigned_at=log["at"],
            segment=log["segment"].tolist(),
        )
        totals = facts[facts["on"].between(first, end)].groupby("unit_id")["sessions"].sum()
        expected[name] = _strata(
            log[log["on"] <= end], ramp_days, totals.reindex(range(size + 50), fill_value=0)
        )
    anywhere.audit(day(last))

    for name, (strata, rest) in expected.items():
        row = anywhere.impact(name, epsilon=0.3)
        usable = [arms for arms in strata if min(map(len, arms)) >= 2]
        assert (row.n_control, row.n_treatment) == tuple(
            sum(len(s[arm]) for s in usable) for arm in (0, 1)
        )
        assert row.delta == approx(oracle.compare(usable, 0.3)["delta"], rel=1e-9), name
        if len(usable) == len(strata):
            assert_matches(row, strata, rest)


def _strata(log, ramp_days, totals):
    strata, analysed = {}, set()
    for unit, rows in log.sort_values("at").groupby("unit_id"):
        first = rows.iloc[0]
        switches = rows.loc[rows["arm"] != first["arm"], "on"]
        if not (switches < min(ramp_days, default=np.inf)).any():
            phase = sum(on <= first["on"] for on in ramp_days)
            strata.setdefault((str(first["segment"]), phase), ([], []))[first["arm"]].append(
                totals[unit]
            )
            analysed.add(unit)
    return list(strata.values()), [
        totals[unit] for unit in totals.index[20:] if unit not in analysed
    ]


def test_delta_splits_into_activity_and_the_rest(company):
    active = np.random.default_rng(0).lognormal(0, 1, 500)
    company.simple(
        "more_active", np.r_[active, np.zeros(1500)], np.r_[active, active, np.zeros(1000)]
    )
    company.simple("wider", np.r_[active, np.zeros(500)], np.r_[active**2, np.zeros(500)])
    company.simple("all_lose", np.repeat([5, 50], 500), np.repeat([4, 10], 500))
    company.audit()

    more_active, wider = company.impact("more_active"), company.impact("wider")
    assert more_active.delta_from_activity == approx(more_active.delta)
    assert more_active.reason.endswith("Driven by the share of units that are active.")
    assert (wider.delta_from_activity, wider.delta_among_active) == approx((0, wider.delta))
    assert "because users lost" in company.impact("all_lose").reason


def test_caps(anywhere):
    heavy, light = counts(600, 1) * 100, counts(600, 2)
    anywhere.simple("heavy", heavy[:300], heavy[300:])
    anywhere.simple("light", light[:300], light[300:])
    metric = {"source": "activity", "value": "sessions"}
    anywhere.settings["metrics"] = {
        "fixed": metric | {"cap": 9},
        "p90": metric | {"cap_percentile": 90},
    }
    anywhere.audit()

    for name, own, other in (("heavy", heavy, light), ("light", light, heavy)):
        for metric, cap in (("fixed", 9), ("p90", np.percentile(own[own > 0], 90))):
            row, capped = anywhere.impact(name, metric=metric), np.minimum(own, cap)
            assert row.cap == approx(cap)
            assert_matches(row, [[capped[:300], capped[300:]]], np.minimum(other, cap))
