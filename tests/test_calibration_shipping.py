"""Small, seeded runs of the budget's, the gate's and the plan's calibration."""

import numpy as np
import pytest

from benchmarks.calibration import level, looks, shipping
from benchmarks.calibration.counts import LIGHT, RATES, shares


@pytest.mark.parametrize(("day", "times"), [(14, 1.4), (180, 2)])
def test_an_open_ended_look_makes_up_with_few_more_units(day, times):
    final, _ = looks.power(40_000, experiments=500)
    ours, released = looks.power(int(40_000 * times), day, final=False, experiments=500)
    assert 0.6 < final < 0.9
    assert released < final - 0.06 < ours


# In the last site the methods are within a point, which takes the benchmark's runs to tell.
@pytest.mark.parametrize("site", list(looks.SITES)[:-1])
def test_power_is_no_lower_than_the_released_methods(site):
    ours, released = looks.power(30_000, site=site, experiments=300)
    assert ours >= released > 0.3


def test_a_change_that_shows_only_across_the_site_loses_no_power():
    ours, released = looks.power(
        60_000, effect="the heaviest 60% gain a fifth", site="its active half", experiments=300
    )
    assert ours > released > 0.3


def test_a_harm_at_the_tolerance_seldom_passes():
    ours, released = shipping.passes_at_tolerance(400, days=14, experiments=1000)
    assert 0.01 < ours <= 0.05 < released


def test_the_days_of_a_plan_give_its_power():
    _, detected, _, passed = shipping.power_of_plan(50_000, 14, metrics=2, experiments=800)
    assert 0.75 <= detected <= 0.88
    assert 0.75 <= passed <= 0.88


@pytest.mark.parametrize("factor", [0.9, 1.1])
def test_a_uniform_change_is_flagged_and_seldom_mailed(factor):
    flagged, mailed, released = level.mailed(shares(RATES), shares(RATES * factor), 200_000, 400)
    assert min(flagged, released) > 0.9
    assert mailed <= 0.1


def test_the_loss_of_light_users_is_mailed():
    treatment = shares(RATES * np.where(LIGHT, 0.8, 1))
    flagged, mailed, _ = level.mailed(shares(RATES), treatment, 30_000, 400)
    assert mailed >= 0.9 * flagged > 0.5
