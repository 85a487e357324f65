"""Deep dives against calculations on the units themselves."""

import re

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.optimize import brentq

from ineq_core.errors import InputError
from ineq_core.steps.deep_dive import dive, dive_flagged
from ineq_core.store.deep_dives import read_deep_dives
from tests.company import END, counts, day

HOSTILE = "x'); drop table units; -- {{ 1/0 }} <b>50%</b>"


def dived(company, experiment, **options):
    with company.workspace() as workspace:
        return dive(workspace, experiment, **options)


def flagged_dives(company, experiment):
    with company.workspace() as workspace:
        dive_flagged(workspace, END)
        with workspace.database.transaction() as connection:
            return read_deep_dives(connection, experiment)


def spread(size, seed=0):
    """Far less equal than `counts`."""
    return counts(size, seed) ** 2


def pair(arms):
    return [arms.control, arms.treatment]


# The reference: every unit carries its stratum's share over its arm's size in that stratum.


def weighted(units, variant):
    share = units["stratum"].value_counts(normalize=True)
    arms = [units[units["variant"] == name] for name in ("control", variant)]
    return [
        arm.assign(w=arm["stratum"].map(share / arm["stratum"].value_counts())).sort_values("x")
        for arm in arms
    ]


def mean(arm):
    return np.average(arm["x"], weights=arm["w"])


def equivalent(arm, epsilon):
    if epsilon == 1:
        return np.exp(np.average(np.log(arm["x"]), weights=arm["w"]))
    return np.average(arm["x"] ** (1 - epsilon), weights=arm["w"]) ** (1 / (1 - epsilon))


def atkinson(arm, epsilon):
    return 1 - equivalent(arm, epsilon) / mean(arm)


def delta(arms, epsilon):
    return atkinson(arms[1], epsilon) - atkinson(arms[0], epsilon)


def gini(arm):
    x, w = arm["x"].to_numpy(), arm["w"].to_numpy()
    return w @ np.abs(x[:, None] - x) @ w / (2 * mean(arm))


def held_between(arm, low, high):
    upper = arm["w"].cumsum()
    overlap = upper.clip(low, high) - (upper - arm["w"]).clip(low, high)
    return overlap @ arm["x"]


def group_mean(arm, inside):
    """With its variance, from each unit's residual."""
    centre = mean(arm[inside])
    residual = (arm["x"] - centre) * inside / arm["w"][inside].sum()
    centred = residual - residual.groupby(arm["stratum"]).transform("mean")
    return centre, ((arm["w"] * centred) ** 2).sum()


def band(values, name):
    if name in ("none", "(missing)"):
        return values.isna() | (values == 0) & (name == "none")
    edges = [float(edge) for edge in re.findall(r"-?[\d.]+", name.replace(",", ""))]
    if name.startswith("above 0"):
        return (values > 0) & (values < edges[1])
    if name.startswith("under"):
        return values < edges[0]
    return (values >= edges[0]) & (values < (edges[1] if edges[1:] else np.inf))


@pytest.fixture
def stratified(anywhere):
    """Two segments with different splits, a ramp, three arms, and a cap. Returns the units."""
    random = np.random.default_rng(1)
    splits = {
        ("web", 1): {"control": 6, "treatment": 2, "other": 2},
        ("web", 6): {"control": 2, "treatment": 6, "other": 2},
        ("app", 1): {"control": 4, "treatment": 5, "other": 1},
    }
    anywhere.experiment("feed", weights={})
    parts = []
    for number, ((segment, on), split) in enumerate(splits.items()):
        anywhere.weights("feed", split, segment=segment, valid_from=day(on))
        variant = np.repeat(list(split), [weight * 280 for weight in split.values()])
        size = len(variant)
        tie = random.choice(["weak", "middle", "strong", ""], size, p=[0.3, 0.4, 0.25, 0.05])
        appetite = random.lognormal(number / 2, 0.7, size) * np.where(tie == "weak", 0.5, 1.5)
        effect = np.where(variant == "treatment", np.where(tie == "weak", 0.15, 1.2), 1)
        part = pd.DataFrame(
            {
                "stratum": number,
                "segment": segment,
                "variant": variant,
                "tie": tie,
                "age": random.normal(5, 12, size),
                "total": appetite * effect * (random.random(size) > 0.15),
                "before": random.poisson(appetite * 2) * 0.3,
            }
        )
        ids = anywhere.units(part["total"], tie=part["tie"], age=part["age"])
        anywhere.assign("feed", part["variant"], ids, on=on, segment=segment)
        anywhere.add("activity", unit_id=ids, day=day(0), sessions=part["before"])
        anywhere.add("activity", unit_id=ids[::7], day=day(-14), sessions=50.0)
        parts.append(part)
    anywhere.settings |= {"attributes": ["tie", "age"], "epsilon": 0.3}
    anywhere.settings["metrics"]["sessions"] |= {"cap": 40, "adjust": False}
    anywhere.audit()
    units = pd.concat(parts, ignore_index=True)
    return units.assign(x=units["total"].clip(upper=40), before=units["before"].round(9))


def test_every_number_matches_the_units(anywhere, stratified):
    [found] = [each for each in flagged_dives(anywhere, "feed") if each.variant == "treatment"]
    result, arms = found.analysis, weighted(stratified, "treatment")
    impact = anywhere.impact("feed", variant="treatment")

    assert found.problem is None
    assert found.notes == ["Totals are capped at 40, as in the audit."]
    assert pair(result.units) == [len(arm) for arm in arms]
    assert pair(result.mean) == approx([mean(arm) for arm in arms])
    assert pair(result.atkinson) == approx([atkinson(arm, 0.3) for arm in arms])
    assert (result.delta.low, result.delta.high) == approx((impact.ci_low, impact.ci_high))
    assert (result.lift.low, result.lift.value) == approx((impact.lift_ci_low, impact.lift))
    assert pair(result.zeros) == approx([arm["w"][arm["x"] == 0].sum() for arm in arms])
    assert pair(result.gini) == approx([gini(arm) for arm in arms], abs=1e-6)
    for top, low in ((result.top_1, 0.99), (result.top_10, 0.9)):
        expected = [held_between(arm, low, 1) / mean(arm) for arm in arms]
        assert pair(top) == approx(expected, abs=1e-5)
    assert result.lorenz.units == approx(np.linspace(0, 1, 101))
    for curve, arm in zip(pair(result.lorenz), arms, strict=True):
        expected = [held_between(arm, 0, share) / mean(arm) for share in result.lorenz.units]
        assert curve == approx(expected, abs=1e-5)
    assert len(result.deciles) == 10
    for n, decile in enumerate(result.deciles):
        expected = [10 * held_between(arm, n / 10, (n + 1) / 10) for arm in arms]
        assert pair(decile.mean) == approx(expected, rel=1e-4)
        if n:
            assert decile.lift.value == approx(expected[1] / expected[0] - 1, abs=1e-4)
    assert result.deciles[0].lift is None

    def net(epsilon):
        return equivalent(arms[1], epsilon) / equivalent(arms[0], epsilon) - 1

    assert [point.epsilon for point in result.epsilons] == approx(np.arange(1, 10) / 10)
    for point in result.epsilons:
        assert point.delta.value == approx(delta(arms, point.epsilon), abs=1e-8)
        assert point.equivalent_lift == approx(net(point.epsilon), abs=1e-8)
    assert result.break_even_epsilon == approx(brentq(net, 0, 0.9), abs=1e-6)

    members = {
        "tie": lambda arm, name: arm["tie"] == name.replace("(missing)", ""),
        "age": lambda arm, name: band(arm["age"], name),
        "sessions in the 14 days before": lambda arm, name: band(arm["before"], name),
    }
    assert [(each.title, len(each.groups)) for each in result.breakdowns] == list(
        zip(members, (4, 5, 5), strict=True)
    )
    for breakdown in result.breakdowns:
        inside, levelled = members[breakdown.title], [arm.copy() for arm in arms]
        for group in breakdown.groups:
            masks = [inside(arm, group.name) for arm in arms]
            (c, var_c), (t, var_t) = map(group_mean, arms, masks)
            error = t / c * np.sqrt(var_c / c**2 + var_t / t**2)
            assert pair(group.units) == [mask.sum() for mask in masks]
            assert pair(group.mean) == approx([c, t])
            assert group.lift.high == approx(t / c - 1 + 1.959964 * error)
            for arm, mask, value in zip(levelled, masks, (c, t), strict=True):
                arm.loc[mask, "x"] = value
        assert sum(group.share for group in breakdown.groups) == approx(1)
        assert pair(breakdown.between) == approx([atkinson(arm, 0.3) for arm in levelled])
        assert np.add(pair(breakdown.between), pair(breakdown.within)) == approx(
            pair(result.atkinson)
        )

    best = result.explanations[0]
    assert (best.breakdown, best.group) == ("tie", "weak")
    assert best.delta_without == approx(delta([arm[arm["tie"] != "weak"] for arm in arms], 0.3))

    extremes = stratified[stratified["variant"] != "other"].groupby(["stratum", "variant"])["x"]
    without = min(
        delta(weighted(stratified.drop(unit), "treatment"), 0.3)
        for unit in [*extremes.idxmax(), *extremes.idxmin()]
    )
    assert result.influence.delta_without.value == approx(without, abs=1e-8)
    assert not result.influence.drives

    in_segment = {each.variant: each for each in dived(anywhere, "feed", segment="web")}
    arms = weighted(stratified[stratified["segment"] == "web"], "other")
    assert in_segment["other"].analysis.delta.value == approx(delta(arms, 0.3))
    assert pair(in_segment["other"].analysis.gini) == approx(list(map(gini, arms)), abs=1e-6)


def test_a_positive_metric_goes_beyond_epsilon_one(anywhere):
    random = np.random.default_rng(2)
    values = random.lognormal(0, 0.5, 400), random.lognormal(0.1, 0.8, 400)
    anywhere.simple("wide", *values)
    anywhere.settings["epsilon"] = 1
    anywhere.audit()

    [found] = dived(anywhere, "wide")
    arms = [pd.DataFrame({"x": x, "w": 1}) for x in values]
    assert found.analysis.delta.value == approx(delta(arms, 1))
    swept = {point.epsilon: point.delta.value for point in found.analysis.epsilons}
    assert [swept[e] for e in (1, 2, 3)] == approx([delta(arms, e) for e in (1, 2, 3)], abs=1e-7)
    even = found.analysis.break_even_epsilon
    assert even > 1 and equivalent(arms[0], even) == approx(equivalent(arms[1], even))
    assert found.analysis.breakdowns[0].note == "No unit has any activity in these days."


def test_one_unit_that_drives_the_result_is_found_and_stays_unknown(company):
    control, treatment = counts(3000, 1), counts(3000, 2)
    company.simple("whale", [*control, 4321], treatment)
    company.simple("calm", control, treatment)
    company.audit()

    [whale], [calm] = dived(company, "whale"), dived(company, "calm")
    influence = whale.analysis.influence
    assert (influence.drives, influence.arm, influence.extreme) == (True, "control", "highest")
    assert influence.delta_without.value == approx(calm.analysis.delta.value, abs=1e-9)
    assert "One unit drives this result" in " ".join(whale.summary)
    assert not re.search(r"(?<![\d.])4,?321(?!\d)", whale.model_dump_json())
    assert not calm.analysis.influence.drives and calm.analysis.explanations == []


def test_small_groups_are_neither_named_nor_shown(company):
    company.experiment(HOSTILE)
    for variant, values, lopsided in (("control", counts(500), 29), ("treatment", spread(500), 60)):
        plan = ["secret"] * 3 + [HOSTILE] * 497
        city = ["lopsided"] * lopsided + [f"secret {n % 20}" for n in range(100)]
        city += ["Lyon"] * (500 - len(city))
        ids = company.units(values, plan=plan, city=city, level=[77] + [1] * 249 + [2] * 250)
        company.assign(HOSTILE, variant, ids)
    company.settings["attributes"] = ["plan", "city", "level"]
    company.audit()

    [found] = flagged_dives(company, HOSTILE)
    plan, city, level, _ = found.analysis.breakdowns
    assert [group.name for group in plan.groups] == [HOSTILE]
    assert plan.note == "Groups with under 30 units in an arm are not shown."
    assert [(g.name, g.units.control) for g in city.groups] == [("Lyon", 371), ("(other)", 129)]
    assert [group.name for group in level.groups] == ["1", "2"]
    assert found.analysis.top_1 is None and len(found.analysis.lorenz.units) == 11
    assert not re.search("secret|lopsided", company.sql("select * from ineq.deep_dives").to_csv())


def test_an_attribute_with_many_values_keeps_the_largest(company):
    company.experiment("many")
    town = [f"town {size}" for size in range(2, 62) for _ in range(size)]
    for variant in ("control", "treatment"):
        company.assign("many", variant, company.units(counts(len(town)), town=town))
    company.settings |= {"attributes": ["town"], "thresholds": {"min_group_units": 2}}
    company.audit()

    groups = dived(company, "many")[0].analysis.breakdowns[0].groups
    assert {group.name for group in groups} == {f"town {n}" for n in range(42, 62)} | {"(other)"}
    assert groups[-1].units.control == sum(range(2, 42))


def test_numbers_are_grouped_as_the_fairness_settings_say(company):
    company.experiment("bands")
    score = [0.1] * 40 + [0.2999] * 10 + [0.3] * 60 + [123456.0] * 70 + [np.nan] * 30
    for variant in ("control", "treatment"):
        company.assign("bands", variant, company.units(counts(210), score=score, same=score))
    company.settings["attributes"] = ["score", "same"]
    company.settings["fairness"] = {"attributes": {"score": {"bands": [0.3, 5]}}}
    company.audit()

    declared, by_value, _ = dived(company, "bands")[0].analysis.breakdowns
    assert [(group.name, group.units.control) for group in declared.groups] == [
        ("under 0.3", 50),
        ("0.3 to under 5", 60),
        ("5 and over", 70),
        ("(missing)", 30),
    ]
    assert [group.units.control for group in by_value.groups] == [40, 60, 70, 30]


def test_only_flagged_metrics_are_dived_into_with_statements_that_all_share(company, caplog):
    company.settings["metrics"]["flat"] = {"source": "activity", "value": "1"}
    company.simple("quiet", counts(400), counts(400))

    def statements():
        company.audit()
        company.sql("delete from ineq.deep_dives")
        caplog.clear()
        with caplog.at_level("INFO", "ineq.sql"):
            flagged_dives(company, "quiet")
        return len([record for record in caplog.records if record.name == "ineq.sql"])

    assert statements() == 0
    company.simple("first", counts(400), spread(400))
    for_one = statements()
    for number in range(3):
        company.simple(f"next_{number}", counts(400), spread(400, number), start_date=day(-number))
    assert statements() == for_one > 0
    stored = company.sql("select experiment, metric, problem from ineq.deep_dives order by 1")
    assert stored.to_numpy().tolist() == [
        [name, "sessions", None] for name in ("first", "next_0", "next_1", "next_2")
    ]
    for name in stored["experiment"]:
        [found] = flagged_dives(company, name)
        assert found.analysis.delta.value == approx(company.impact(name, metric="sessions").delta)


def test_experiments_that_end_on_different_days(company):
    for number in range(3):
        company.experiment(f"e{number}", end_date=day(14 - number))
        for variant, values in (("control", counts(300)), ("treatment", spread(300, number))):
            company.assign(f"e{number}", variant, company.units(values, on=12))
    company.audit()
    company.sql("delete from ineq.deep_dives")

    for name in ("e0", "e1", "e2"):
        [found] = flagged_dives(company, name)
        assert found.analysis.delta.value == approx(company.impact(name).delta)


def test_several_days_are_dived_into_together(company):
    control, treatment = company.simple("growing", counts(1500), spread(1500))
    company.add("activity", unit_id=control, day=day(5), sessions=counts(1500))
    company.add("activity", unit_id=treatment, day=day(5), sessions=spread(1500, 1))
    company.audit(day(13))
    company.audit()
    company.sql("delete from ineq.deep_dives")

    with company.workspace() as workspace:
        dive_flagged(workspace, day(13), END)
        with workspace.database.transaction() as connection:
            found = [read_deep_dives(connection, "growing", d)[0] for d in (day(13), None)]
    assert [each.as_of for each in found] == [day(13), END]
    deltas = [each.analysis.delta.value for each in found]
    assert deltas == approx(company.view("impacts")["delta"].tolist()) and deltas[0] != deltas[1]


def test_a_site_wide_flag_of_the_other_sign_is_pointed_out(company):
    company.simple("middle", [10] * 500 + [20] * 500, [15] * 500 + [20] * 500)
    company.units([1] * 8000)
    company.audit()

    [found] = flagged_dives(company, "middle")
    assert "units fell (-0.0093)" in found.summary[0]
    assert found.summary[-1] == "At no epsilon up to 3 does inequality cancel the gain in the mean."
    assert found.notes[0].startswith("The audit flagged a site-wide increase")


def test_a_flagged_segment_is_dived_into_at_its_epsilon_and_cap(company):
    company.experiment("mixed")
    for segment, control, treatment in (("a", counts, spread), ("b", spread, counts)):
        company.arm("mixed", "control", control(600), segment=segment)
        company.arm("mixed", "treatment", treatment(600), segment=segment)
    company.settings["epsilon"] = [0.5, 2]
    company.settings["metrics"]["sessions"]["cap_percentile"] = 95
    company.audit()

    found = flagged_dives(company, "mixed")
    assert [(each.segment, each.epsilon) for each in found] == [("a", 0.5), ("b", 0.5)]
    impact = company.impact("mixed", "a", epsilon=0.5)
    assert found[0].analysis.delta.value == approx(impact.delta)


def test_one_failing_dive_leaves_the_others_and_is_tried_again(company):
    company.settings["metrics"]["ratio"] = {"source": "activity", "value": "sessions / divisor"}
    control, _ = company.simple("both", counts(400), spread(400))
    for row in company.rows["activity"]:
        row["divisor"] = 2.0
    company.add("activity", unit_id=control[0], day=day(0), sessions=1.0, divisor=0.0)
    company.audit()

    ratio, sessions = flagged_dives(company, "both")
    assert ratio.analysis is None and "division by zero" in ratio.problem
    assert sessions.analysis and not sessions.problem
    company.sql("update activity set divisor = 2")
    assert [each.problem for each in flagged_dives(company, "both")] == [None, None]


def test_a_dive_says_when_its_audit_is_out_of_date_and_goes_with_it(company):
    company.simple("late", counts(400), spread(400))
    company.audit()
    company.sql("update activity set sessions = 5 where unit_id > 400")
    assert "have changed since the audit" in dived(company, "late")[0].notes[0]

    company.sql("update activity set sessions = -500 where unit_id = 1")
    assert "no longer have an index" in dived(company, "late")[0].problem
    assert flagged_dives(company, "late")[0].analysis

    company.sql("create table moved as table assignments; delete from assignments")
    assert "no units are left" in dived(company, "late")[0].problem

    company.sql("insert into assignments table moved")
    company.audit(save=False)
    assert flagged_dives(company, "late") == []
    assert "negative" in dived(company, "late")[0].problem


def test_what_cannot_be_dived_into_says_why(company):
    company.simple("tiny", counts(20), counts(20, 1))
    company.simple("small", counts(40), counts(40, 1))
    company.simple("equal", [3] * 200, [3] * 200)
    company.experiment("empty")
    company.experiment("broken", control="nobody")
    company.audit()

    assert "too few to show" in dived(company, "tiny")[0].problem
    for name in ("empty", "broken"):
        reason = company.impact(name, variant="treatment").reason
        assert reason and {each.problem for each in dived(company, name)} == {reason}
    [small] = dived(company, "small")
    assert re.match("The audit gave no verdict.* Too few units", small.summary[0])
    assert (small.analysis.deciles, small.analysis.lorenz.units) == ([], [0, 1])
    equal = dived(company, "equal")[0].analysis
    assert (equal.delta.value, equal.break_even_epsilon, equal.influence.drives) == (0, None, False)
    assert pair(equal.gini) == approx([0, 0])
    with pytest.raises(InputError, match="Did you mean 'small'"):
        dived(company, "smal")
    with pytest.raises(InputError, match="no audit by 2026-03-13"):
        dived(company, "small", as_of=day(13))
    with pytest.raises(InputError, match=r"no metric 'session'\. Did you mean 'sessions'"):
        dived(company, "small", metric="session")
