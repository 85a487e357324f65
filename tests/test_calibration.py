"""Small, seeded runs of benchmarks/calibration. Margins allow for the fewer experiments."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.calibration import exposure, households
from benchmarks.calibration.audit import audit, stratum, terms
from benchmarks.calibration.bootstrap import variance_ratios
from benchmarks.calibration.effects import EFFECTS, coverage, power
from benchmarks.calibration.false_alarms import false_alarms

LOOKS = [3, 14, 180]


@pytest.mark.parametrize(
    ("distribution", "split"), [("counts", "ramp to 50/50"), ("lognormal σ = 2", "95/5")]
)
def test_few_aa_experiments_are_ever_queued_where_the_paper_flags_most(distribution, split):
    plain, adjusted = false_alarms(distribution, 200, 4000, splits=[split], looks=LOOKS)[split]
    assert max(plain.queued, adjusted.queued) <= 0.07
    assert plain.papers > 0.5
    assert plain.audited > 0.4


def test_groups_that_change_in_proportion_seldom_lose():
    rates = false_alarms("counts", 100, 4000, kept=0.8, splits=["50/50"], looks=LOOKS)["50/50"]
    assert all(each.lost <= 0.05 and each.audited > 0.9 for each in rates)


@pytest.fixture(scope="module")
def shoppers():
    """A stand-in for the real households, which only the benchmarks install."""
    random = np.random.default_rng(0)
    rate = random.gamma(0.9, 2.7, 20_000)
    light = rate < np.quantile(rate, 0.4)
    units = {"trips": random.poisson(rate), "history": random.poisson(2 * rate), "light": light}
    return pd.DataFrame(units).value_counts(normalize=True).reset_index(name="share")


@pytest.mark.parametrize(
    ("effect", "units", "times"), [(households.LIGHT, 20_000, 1.4), (households.GROUP, 20_000, 100)]
)
def test_history_and_groups_take_fewer_units(shoppers, effect, units, times):
    ours = households.power(effect, units, shoppers, experiments=200)
    released = households.power(effect, int(units * times), shoppers, True, experiments=200)
    assert ours > max(released, 0.5)


def test_a_detectable_loss_is_found_four_times_in_five(shoppers):
    groups = households.audit(households.GROUP, 20_000, 50, 0, shoppers).groups
    detectable = groups.query("attribute == 'region'")["detectable_loss"].median()
    units = int(20_000 * (detectable / (1 - households.KEPT)) ** 2)
    assert 0.72 <= households.power(households.GROUP, units, shoppers, experiments=300) <= 0.9


def test_adjusted_intervals_cover(shoppers):
    for share in households.adjusted_coverage(4000, shoppers, experiments=500).values():
        assert 0.92 <= share <= 0.98


def test_power_is_the_papers():
    papers, ours, budgeted = power(experiments=200)
    assert abs(ours - papers) <= 0.02
    assert 0.2 < budgeted < ours


@pytest.mark.parametrize("effect", EFFECTS)
def test_intervals_cover_with_strata_and_traffic(effect):
    for share in coverage(effect, "two strata", 0.1, experiments=600, units=3000):
        assert 0.92 <= share <= 0.985


def test_sitewide_intervals_cover_with_late_entry():
    covered, _ = exposure.coverage("Light users -20%", 0.3, runs=400, units=10_000)
    assert 0.92 <= covered <= 0.985


def test_a_large_effect_at_partial_traffic_does_not_widen_the_sitewide_interval():
    """The same rollout, estimated from a whole segment and from a tenth of a larger one."""
    random = np.random.default_rng(0)
    control, rest = (terms(random.gamma(0.8, mean, 5000), 0.2).sum(axis=1) for mean in (20, 2))
    treatment = control * terms(np.array(1.5), 0.2)
    arms = np.stack([control, treatment], -1)[None, :, None, None]
    errors = []
    for traffic in (1, 0.1):
        site = control + treatment + 2 * control * (1 / traffic - 1) + rest / traffic
        found = audit(arms, site[None, :, None], [stratum(0.5)], 0.2, traffic=traffic)
        errors.append(found.impacts["sitewide_std_error"].item())
    assert errors[1] == pytest.approx(errors[0])


def test_counting_from_exposure_is_nearer_the_truth():
    found = exposure.accuracy("Everyone +30%", runs=1)
    calendar, from_exposure = abs(found[1:] - found[0]).sum(axis=1)
    assert from_exposure < calendar / 2


def test_the_variance_matches_the_bootstrap():
    ratios = variance_ratios(100, samples=100, resamples=300)
    assert 0.93 <= ratios.min() <= ratios.max() <= 1.02
