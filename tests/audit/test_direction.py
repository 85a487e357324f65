"""Metrics where lower is better, and negative totals."""

import numpy as np
import pytest
from pytest import approx

from ineq_core import compare
from ineq_core.errors import InputError
from ineq_core.report.wording import read_impact
from ineq_core.stories import shown_audits
from tests import oracle
from tests.company import END, counts, day


def metric(**settings):
    return {"source": "activity", "value": "sessions", **settings}


def latencies(seed, size=1500):
    return np.random.default_rng(seed).lognormal(5.5, 0.9, size)


def read(company, experiment, name):
    with company.workspace() as workspace, workspace.database.transaction() as connection:
        [audit] = shown_audits(connection, workspace.project, END, experiment)
    return read_impact(next(each for each in audit.impacts if each.metric == name))


def test_the_index_of_a_burden_matches_the_units(anywhere):
    control, treatment, rest = counts(400, 1), counts(400, 2) * 3, counts(900, 3)
    anywhere.simple("e", control, treatment)
    anywhere.units(rest)
    anywhere.settings["metrics"] = {"crashes": metric(direction="lower", epsilon=[0.2, 1, 2])}
    anywhere.audit()

    for epsilon in (0.2, 1, 2):
        impact, power = anywhere.impact("e", epsilon=epsilon), 1 + epsilon
        equivalents = [np.mean(x**power) ** (1 / power) for x in (control, treatment)]
        assert impact.equivalent_treatment == approx(equivalents[1])
        assert impact.atkinson_control == approx(equivalents[0] / control.mean() - 1)
        assert impact.worth == approx(-impact.delta * control.mean() / equivalents[0])
        among = [oracle.atkinson(x[x > 0], -epsilon) for x in (control, treatment)]
        assert impact.delta_among_active * (among[1] - among[0]) > 0
        for prefix, site in (("", ()), ("sitewide_", rest)):
            expected = oracle.compare([[control, treatment]], -epsilon, rest=site)
            for name in ("delta", "std_error"):
                assert getattr(impact, prefix + name) == approx(expected[name]), (prefix, name)


def test_adding_400_ms_for_everyone_is_a_decrease_and_a_loss(company):
    company.simple("slower", latencies(1), latencies(2) + 400)
    company.simple("tail_cut", latencies(3), latencies(4).clip(max=400))
    company.settings["metrics"] = {"latency": metric(direction="lower"), "undeclared": metric()}
    company.audit()

    impact, reading = company.impact("slower", metric="latency"), read(company, "slower", "latency")
    assert (impact.verdict, impact.direction, impact.gate) == ("decrease", "lower", "fail")
    assert reading.tone == "bad"
    assert "users lost" in reading.headline
    assert "worse off" in reading.text
    assert "assumes" not in reading.text
    better = read(company, "tail_cut", "latency")
    assert (better.tone, "better off" in better.text) == ("good", True)
    assert "assumes that in undeclared more is better" in read(company, "slower", "undeclared").text

    dives = company.view("deep_dives", experiment="slower", metric="latency")
    [analysis] = dives["analysis"]
    assert analysis["delta"]["value"] == approx(impact.delta)
    [own] = [each for each in analysis["epsilons"] if each["epsilon"] == 0.2]
    assert own["delta"]["value"] == approx(impact.delta, rel=1e-3)
    assert "makes up for the loss in the mean" in " ".join(dives["summary"][0])


def test_a_group_whose_burden_rose_lost_and_history_serves_a_burden(company):
    company.experiment("e")
    random, device = np.random.default_rng(0), np.repeat(["old", "new"], [400, 1600])
    for variant, slowed in (("control", 1), ("treatment", 1.5)):
        usual = random.lognormal(5, 0.5, len(device))
        during = (
            usual * random.lognormal(0, 0.2, len(device)) * np.where(device == "old", slowed, 1)
        )
        ids = company.units(during, device=device)
        company.assign("e", variant, ids)
        company.add("activity", unit_id=ids, day=day(-3), sessions=usual)
    company.settings |= {"metrics": {"wait": metric(direction="lower")}, "attributes": ["device"]}
    company.audit()

    groups = company.view("groups")
    assert dict(zip(groups["group_name"], groups["verdict"], strict=True)) == {
        "old": "loss",
        "new": "no_evidence",
    }
    assert company.impact("e").variance_ratio > 1.5


def test_halving_everyones_crashes_follows_the_mean_and_doubling_them_fails(company):
    random = np.random.default_rng(0)

    def crashes(factor):
        return random.poisson(factor * random.gamma(0.8, 2, 4000))

    company.simple("halved", crashes(1), crashes(0.5))
    company.simple("doubled", crashes(1), crashes(2))
    company.settings["metrics"] = {"crashes": metric(direction="lower")}
    company.audit()

    halved, doubled = company.impact("halved"), company.impact("doubled")
    assert (halved.verdict, halved.follows_mean, halved.gate != "fail") == ("increase", True, True)
    assert halved.delta_from_level == approx(halved.delta, abs=2 * halved.std_error)
    assert (doubled.verdict, doubled.gate) == ("decrease", "fail")


def test_a_file_takes_a_direction():
    control, treatment = latencies(1), latencies(2) + 400
    data = {"arm": np.repeat(["control", "slow"], 1500), "ms": np.r_[control, treatment]}
    [row] = compare(data, variant="arm", metric="ms", direction={"MS": "lower"}).rows()
    assert row["atkinson_treatment"] == approx(oracle.atkinson(treatment, -0.2))
    for direction, cause in (({"m": "lower"}, "not among"), ({"ms": "down"}, "'lower'")):
        with pytest.raises(InputError, match=cause):
            compare(data, variant="arm", metric="ms", direction=direction)


def test_a_few_refunds_count_as_zero_and_many_or_large_ones_stop_the_metric(anywhere):
    values = counts(1000, 1)
    refunds = {"one": [-5.0], "many": [-0.01] * 25, "large": [-600.0]}
    for name, negative in refunds.items():
        anywhere.simple(name, np.r_[values, negative], values * np.where(values > 9, 3, 1))
    anywhere.units([-5.0, *counts(3000, 2)])
    anywhere.settings["metrics"] = {"net": metric(), "strict": metric(negative_as_zero=False)}
    anywhere.audit()

    one = anywhere.impact("one", metric="net")
    assert (one.verdict, one.sitewide_verdict) == ("increase", "increase")
    assert one.atkinson_control == approx(oracle.atkinson(np.r_[values, 0], 0.2))
    assert "A negative total counts as 0, for 1 unit." in one.reason
    assert list(anywhere.view("deep_dives", experiment="one")["problem"]) == [None]
    for name, title in (("one", "strict"), ("many", "net"), ("large", "net")):
        impact = anywhere.impact(name, metric=title)
        assert (impact.verdict, "negative_as_zero" in impact.reason) == ("not_audited", True)
