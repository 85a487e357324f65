"""Experiments that randomise accounts. Expected values are computed here from the units."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import ineq_core
from benchmarks.calibration import clusters as simulated
from ineq_core.steps.calibrate import calibrate
from ineq_core.steps.deep_dive import dive
from tests.company import day

ARMS = ("control", "treatment")


def accounts(seed, count=60, size=None):
    """Their members are alike in level and in spread. Every second account is treated."""
    random = np.random.default_rng(seed)
    account = np.arange(count).repeat(size or random.integers(3, 30, count))
    level, spread = random.lognormal(1.5, 0.7, count), random.uniform(0.1, 0.9, count)
    appetite = level[account] * random.lognormal(0, spread[account])
    return pd.DataFrame(
        {
            "account": account,
            "variant": np.take(ARMS, account % 2),
            "x": random.poisson(appetite).astype(float),
            "before": random.poisson(appetite).astype(float),
            "plan": random.choice(["free", "paid"], len(account)),
        }
    )


def enrol(company, name, users, clustered=True):
    company.experiment(name)
    ids = company.units(users["x"], plan=users["plan"].tolist())
    logged = users["account"].tolist() if clustered else None
    company.assign(name, users["variant"].tolist(), ids, cluster_id=logged)
    return ids


def over_accounts(users, influence):
    """The variance of an arm's mean influence, and its degrees of freedom."""
    totals = (influence - influence.mean()).groupby(users["account"]).agg(["sum", "size"])
    share = totals["size"] / len(users)
    return (totals["sum"] ** 2 / (1 - share)).sum() / len(users) ** 2, 1 / (share**2).sum() - 1


def index_influence(x):
    kept = (x**0.8).mean() ** 1.25 / x.mean()
    return kept * (x / x.mean() - x**0.8 / (0.8 * (x**0.8).mean()))


def test_the_error_is_taken_over_clusters_and_other_experiments_are_as_before(anywhere):
    users = accounts(1)
    anywhere.settings["attributes"] = ["plan"]
    enrol(anywhere, "by_account", users)
    enrol(anywhere, "by_user", users, clustered=False)
    enrol(anywhere, "few", accounts(2, count=28, size=20))
    anywhere.audit()

    arms = [users[users["variant"] == name] for name in ARMS]
    variances, freedoms = np.transpose([over_accounts(a, index_influence(a["x"])) for a in arms])
    found, plain = anywhere.impact("by_account"), anywhere.impact("by_user")
    assert found.delta == pytest.approx(plain.delta)
    assert [found.variance_control, found.variance_treatment] == pytest.approx(variances)
    assert plain.variance_control == pytest.approx(
        index_influence(arms[0]["x"]).var(ddof=0) / len(arms[0])
    )
    weight = np.array([1 / len(arm) for arm in arms])
    t = stats.t(weight.sum() ** 2 / (weight**2 / freedoms).sum())
    assert found.p_value == pytest.approx(2 * t.sf(abs(found.delta) / found.std_error))
    assert found.ci_high == pytest.approx(found.delta + t.ppf(0.975) * found.std_error)
    assert found.sitewide_std_error > plain.sitewide_std_error
    assert found.lift_ci_high > plain.lift_ci_high
    assert (
        "clusters fit their weights: control 30 "
        in anywhere.check("by_account", "sample_ratio").detail
    )

    few = anywhere.impact("few")
    assert (few.verdict, few.sitewide_verdict) == ("not_audited", "not_audited")
    assert "Too few clusters: each arm needs 15, and one has 14" in few.reason
    assert all(
        "Too few clusters" in each for each in anywhere.view("groups", experiment="few").reason
    )
    wide, narrow = (
        anywhere.view("groups", experiment=e).iloc[0] for e in ("by_account", "by_user")
    )
    assert wide.lift == pytest.approx(narrow.lift)
    assert wide.ci_high - wide.ci_low > 1.3 * (narrow.ci_high - narrow.ci_low)

    with anywhere.workspace() as workspace:
        [analysis] = (each.analysis for each in dive(workspace, "by_account"))
        [unclustered] = (each.analysis for each in dive(workspace, "by_user"))
        [row] = calibrate(workspace, experiment="by_account", repeats=1000).rows
    assert analysis.delta.value == pytest.approx(found.delta)
    assert analysis.delta.high == pytest.approx(found.ci_high, rel=0.05)
    for pick in (lambda a: a.deciles[5], lambda a: a.breakdowns[0].groups[0], lambda a: a):
        ours, theirs = pick(analysis).lift, pick(unclustered).lift
        assert ours.value == pytest.approx(theirs.value)
        assert ours.high - ours.low > 1.3 * (theirs.high - theirs.low)
    assert row.false_alarm_rate < 0.07 < 0.1 < row.paper_false_alarm_rate


def test_of_60_aa_tests_by_account_next_to_none_is_queued(company):
    users = accounts(3, count=100, size=10)
    ids = company.units(users["x"])
    random = np.random.default_rng(0)
    for number in range(60):
        variants = random.choice(ARMS, 100)[users["account"]].tolist()
        for name, logged in (("declared", users["account"].tolist()), ("not", None)):
            company.experiment(f"{name}_{number}")
            company.assign(f"{name}_{number}", variants, ids, cluster_id=logged)
    company.audit()
    queued = pd.Series(company.queue())
    assert queued.index.str.startswith("declared").sum() <= 3
    assert queued.index.str.startswith("not").sum() >= 20
    mismatch = queued.index[queued.eq("data_quality")][-1]
    assert "log their cluster_id" in company.check(mismatch, "sample_ratio").detail


def test_a_cluster_is_placed_whole(company):
    users = accounts(4, count=80, size=10)
    company.experiment("x")
    company.weights("x", {"control": 1, "treatment": 3}, valid_from=day(8))
    ids = company.units(users["x"])
    company.assign("x", users["variant"].tolist(), ids, cluster_id=users["account"].tolist())
    # Account 0 is in both arms. Account 2 moves in the ramp, and a new member joins it there.
    company.arm("x", "treatment", [1], on=2, cluster_id=0)
    company.arm("x", "treatment", [1], on=9, cluster_id=2)
    company.arm("x", "treatment", [1, 2], cluster_id=None)
    company.assign("x", "treatment", ids[-1:], on=3, cluster_id=None)
    enrol(company, "by_mistake", accounts(5).assign(variant=lambda u: np.take(ARMS, u.index % 2)))
    company.experiment("segmented")
    segments = np.take(["phone", "desktop"], users.index % 2).tolist()
    logged = {"cluster_id": users["account"].tolist(), "segment": segments}
    company.assign("segmented", users["variant"].tolist(), ids, **logged)
    company.audit()

    found = company.impact("x")
    assert (found.n_control, found.n_treatment) == (391, 402)
    assert "control 39 (" in company.check("x", "sample_ratio").detail
    assert "treatment 42 (" in company.check("x", "sample_ratio").detail
    assert "1 cluster (1.2%) and 11 units" in company.check("x", "crossovers").detail
    assert "leave cluster_id NULL" in company.check("by_mistake", "crossovers").detail
    assert "another segment than their cluster's" in company.check("segmented", "metadata").detail
    assert company.queue() == {"by_mistake": "data_quality", "segmented": "data_quality"}


def test_entry_days_and_offers_are_compared_over_clusters(company):
    users = accounts(6, count=40, size=40)
    random, account = np.random.default_rng(1), users["account"].to_numpy()
    users["plan"] = np.where(account // 2 % 2, "free", "paid")
    company.settings["attributes"] = ["plan"]
    ids = np.array(company.units(users["x"], plan=users["plan"].tolist()))
    treated, together = account % 2 == 1, random.integers(1, 8, 40)[account]
    by_account = (random.random(40) < 0.5)[account] & treated
    unfair = (random.random(len(ids)) < np.where(users["plan"] == "free", 0.2, 0.7)) & treated
    cases = {
        "declared": (together, by_account),
        "undeclared": (together, by_account),
        # Each treated account has a member on day 1, and the others come later.
        "late": (np.where(treated, users.index % 7 + 1, 1), unfair),
    }
    for name, (entry, offered) in cases.items():
        company.experiment(name)
        for on in np.unique(entry).tolist():
            own = entry == on
            logged = None if name == "undeclared" else account[own].tolist()
            company.assign(name, users["variant"][own].tolist(), ids[own], on, cluster_id=logged)
        company.add("offers", experiment=name, unit_id=ids[offered], day=day(10), amount=5.0)
    company.audit()
    balanced = {name: company.check(name, "entry_balance").passed for name in cases}
    assert balanced == {"declared": True, "undeclared": False, "late": False}
    verdicts = company.view("fairness", variant="treatment", index_name="FDPD_raw")
    assert dict(zip(verdicts["experiment"], verdicts["verdict"], strict=True)) == {
        "declared": "no_evidence",
        "undeclared": "disparity",
        "late": "disparity",
    }


def test_a_file_with_clusters_history_and_more_clusters_than_blocks():
    users = accounts(7, count=1000, size=6)
    users.loc[users["variant"].eq("treatment") & users["plan"].eq("free"), "x"] *= 0.3
    options = {"variant": "variant", "metric": "x", "cluster": "account", "attribute": "plan"}
    plain = ineq_core.compare(users, **options)
    adjusted = ineq_core.compare(users, **options, before={"x": "before"}).impacts.iloc[0]
    control = users[users["variant"] == "control"]
    variance, _ = over_accounts(control, index_influence(control["x"]))
    assert plain.impacts["variance_control"][0] == pytest.approx(variance, rel=0.25)
    assert adjusted.verdict == "increase"
    assert adjusted.variance_ratio > 1.5
    assert plain.groups.query("verdict == 'loss'")["group_name"].tolist() == ["free"]
    with pytest.raises(ineq_core.InputError, match="names no cluster"):
        ineq_core.compare(users.assign(account=None), **options)


@pytest.mark.parametrize("sizes", simulated.SIZES)
def test_30_clusters_keep_the_promise(sizes):
    assert simulated.ever_queued(30, simulated.SIZES[sizes], experiments=150) <= 0.05
    delta, lift, net_lift, *_ = simulated.coverage(30, simulated.SIZES[sizes], experiments=300)
    assert all(0.92 <= share <= 0.985 for share in (delta, lift, net_lift))


def test_other_kinds_of_metric_are_taken_over_clusters_too(company):
    company.engine = "duckdb"
    plain = {"source": "activity", "value": "sessions"}
    company.settings["metrics"] = {
        "burden": plain | {"direction": "lower"},
        "capped": plain | {"cap_percentile": 95, "epsilon": [0.2, 0.5]},
        "first_days": plain | {"days": 10},
        "mean": plain | {"aggregate": "mean"},
    }
    users = accounts(8, count=80, size=20)
    ids = np.array(company.units(users["x"], on=10))
    company.add("activity", unit_id=ids, day=day(-2), sessions=users["before"].tolist())
    for name in ("by_account", "by_user"):
        company.experiment(name)
        for on, own in ((1, users["account"] < 70), (8, users["account"] >= 70)):
            logged = users["account"][own].tolist() if name == "by_account" else None
            company.assign(name, users["variant"][own].tolist(), ids[own], on, cluster_id=logged)
    company.audit()
    found, as_users = (company.view("impacts", experiment=e) for e in ("by_account", "by_user"))
    assert set(found["verdict"]) == {"no_evidence"}
    assert found["n_control"].tolist() == as_users["n_control"].tolist()
    unadjusted = [each["std_error"] * each["variance_ratio"] ** 0.5 for each in (found, as_users)]
    assert (unadjusted[0] > 1.3 * unadjusted[1]).all()
    with company.workspace() as workspace:
        rows = calibrate(workspace, experiment="by_account", repeats=500).rows
        assert all(each.analysis for each in dive(workspace, "by_account"))
    assert max(row.false_alarm_rate for row in rows) < 0.08
