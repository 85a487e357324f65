import numpy as np
import pytest
from pytest import approx
from scipy import stats

from ineq_core.stats.contrast import Strata, log_net_lift
from ineq_core.stats.level import Shape, from_level
from ineq_core.stats.sums import PowerSums
from tests.oracle import atkinson

UNITS = 100_000
random = np.random.default_rng(0)
COUNTS = {
    "gamma rates": random.poisson(random.gamma(0.8, 4, UNITS)),
    "rare": random.poisson(0.3, UNITS),
    "yes or no": random.integers(2, size=UNITS),
    "heavy": random.poisson(random.lognormal(3, 1, UNITS)).clip(0, 900),
}


def strata(control, treatment, epsilon):
    arms = (PowerSums.of([values], epsilon) for values in (control, treatment))
    return Strata(np.zeros(1, int), np.ones(1), *arms)


def level(control, treatment, epsilon=0.2):
    shapes = [
        Shape(*np.array([[sum(x == 1)], [sum(x % 1 > 0)], [sum(x[x > 0] ** -epsilon)]], float))
        for x in (control, treatment)
    ]
    with np.errstate(all="ignore"):
        return from_level(strata(control, treatment, epsilon), shapes, np.array([epsilon], float))


@pytest.mark.parametrize("name", COUNTS)
@pytest.mark.parametrize(("share", "epsilon"), [(0.9, 0.2), (0.9, 0.8), (0.5, 0.5), (0.5, -0.2)])
def test_it_is_the_change_from_thinning_every_event(name, share, epsilon):
    higher = COUNTS[name]
    lower = np.random.default_rng(1).binomial(higher, share)
    values, units = np.unique(higher, return_counts=True)
    events = np.arange(values.max() + 1)
    thinned = units / UNITS @ stats.binom.pmf(events, values[:, None], lower.sum() / higher.sum())
    index = 1 - (thinned @ events ** (1 - epsilon)) ** (1 / (1 - epsilon)) / (thinned @ events)
    expected = np.sign(epsilon) * index - atkinson(higher, epsilon)
    assert level(higher, lower, epsilon).delta == approx(expected, rel=0.035)
    assert level(lower, higher, epsilon).delta == approx(-expected, rel=0.035)


def test_amounts_follow_their_active_units_only_where_most_are_zero():
    amounts = np.random.default_rng(0).lognormal(size=100)
    more, fewer = (np.r_[np.tile(amounts, n), np.zeros(1000 - 100 * n)] for n in (3, 2))
    found = level(more, fewer)
    assert found.delta == approx(atkinson(fewer, 0.2) - atkinson(more, 0.2))
    assert (found.p_beyond, found.is_count) == (approx(0.5), False)
    assert np.isnan(level(amounts, 0.9 * amounts).delta)
    cents = 100 * (1 + COUNTS["rare"])
    assert np.isnan(level(cents, 2 * cents).delta)
    assert np.isnan(level(1 + COUNTS["rare"], 1 + COUNTS["yes or no"], epsilon=1.0).delta)


@pytest.mark.parametrize("epsilon", [0.2, 1, 2])
def test_the_interval_of_net_lift_covers(epsilon):
    arms = np.random.default_rng(0).lognormal([[[0]], [[0.1]]], [[[0.5]], [[0.6]]], (2, 1500, 400))
    both = Strata(np.arange(1500), np.ones(1500), *(PowerSums.of(arm, epsilon) for arm in arms))
    low, high = log_net_lift(both, np.full(1500, float(epsilon))).interval
    truth = 0.1 + (1 - epsilon) * (0.6**2 - 0.5**2) / 2
    assert 0.935 <= np.mean((low <= truth) & (truth <= high)) <= 0.97
