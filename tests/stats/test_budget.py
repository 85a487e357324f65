import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.integrate import quad
from scipy.stats import false_discovery_control, norm

from ineq_core.stats.budget import (
    check_factor,
    holm,
    is_big,
    last_big,
    look_share,
    next_big,
    pair,
    simes,
)


@given(st.lists(st.integers(1, 800), min_size=1, max_size=5), st.integers(1, 40))
def test_the_looks_spend_no_more_than_the_budget_however_often_the_end_moves(ends, min_days):
    ends = sorted(set(ends))
    shares = [
        look_share(day, day in ends, min_days, sum(end < day for end in ends), seen=day)
        for day in range(1, ends[-1] + 1)
    ]
    assert min(shares) >= 0
    assert 0.75 <= sum(shares) <= 1


def test_an_endless_experiment_spends_its_quarter_mostly_on_the_big_looks():
    shares = {day: look_share(day, False, 3) for day in range(1, 20_000)}
    assert sum(shares.values()) == approx(0.25, abs=0.001)
    assert [day for day, share in shares.items() if not share] == [1, 2]
    big = [day for day in shares if is_big(day)]
    assert big[:13] == [7, 14, 21, 28, 35, 42, 60, 90, 120, 150, 180, 210, 240]
    assert sum(shares[day] for day in big) > 0.23
    assert (last_big(59, 3), next_big(42), last_big(9, 8)) == (42, 60, None)


def test_the_checks_spend_at_most_five_times_their_final_level():
    assert sum(check_factor(day, False) for day in range(1, 20_000)) + 2 * check_factor(9, True) < 5


def test_holm_by_hand_in_two_families():
    p_values = pd.Series([0.01, 0.04, 0.03, 0.005, 0.3, 0.2])
    weights, family = pd.Series([1, 1, 1, 1, 3, 1]), pd.Series([0, 0, 0, 0, 1, 1])
    adjusted = holm(p_values, weights, family)["adjusted"]
    assert adjusted.tolist() == approx([0.03, 0.06, 0.06, 0.02, 0.4, 0.4])


def test_simes_with_equal_weights_is_benjamini_and_hochberg_and_twins_cost_nothing():
    p_values = pd.Series([*np.random.default_rng(0).random(6), 0.01, 0.01])
    adjusted = simes(p_values, pd.Series([1] * 7 + [2]), pd.Series([0] * 6 + [1, 1]))
    assert adjusted.tolist() == approx([*false_discovery_control(p_values[:6]), 0.01, 0.01])


@pytest.mark.parametrize("correlation", [0, -0.6, 0.9, 0.995])
@pytest.mark.parametrize("second", [0.03, 1e-9])
def test_a_pair_spends_its_level_and_no_more(correlation, second):
    _, [level] = pair(np.array([0.9]), np.array([second]), np.array([correlation]))
    h, k, spread = norm.isf(level / 3), norm.isf(second / 2), np.sqrt(1 - correlation**2)

    def only_second(z):
        within = norm.cdf([h, -h], correlation * z, spread)
        return 2 * norm.pdf(z) * (within[0] - within[1])

    spent = 2 / 3 * level + quad(only_second, k, k + 6, epsabs=0)[0]
    assert 0.99 * level < spent < (1 + 1e-6) * level


def test_a_pair_costs_nothing_where_it_is_one_test():
    first = np.array([0.01, 0.01, np.nan, 0, 1, 0.01])
    second = np.array([0.01, np.nan, 0.01, 0, 1, 0.5])
    adjusted = pair(first, second, np.array([1, np.nan, 0.5, 1, 1, np.nan]))
    assert adjusted[0] == approx([0.01, 0.01, np.nan, 0, 1, 0.015], nan_ok=True)
    assert adjusted[1] == approx(second, nan_ok=True)
