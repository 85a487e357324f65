import numpy as np
from pytest import approx
from scipy import stats

from ineq_core.stats.sample_ratio import change_point, p_value


def test_cookie_cats_counts():
    assert p_value(np.array([44_700.0, 45_489]), np.ones(2)) == approx(0.0086, abs=5e-5)


def test_small_counts_are_exact():
    exact = stats.binomtest(3, 20).pvalue
    assert p_value(np.array([3.0, 17]), np.ones(2)) == approx(exact)


def test_a_rare_arm_fails_no_more_often_than_the_level():
    shares, arms = np.array([0.99, 0.01]), np.arange(201)
    failing = [p_value(np.array([200.0 - k, k]), shares) < 0.001 for k in arms]
    assert 0 < stats.binom.pmf(arms, 200, 0.01)[failing].sum() <= 0.001


def test_a_unit_in_a_closed_arm_is_a_mismatch():
    assert p_value(np.array([500.0, 500, 1]), np.array([1.0, 1, 0])) == 0


def test_a_steady_split_has_no_change_point():
    steady = np.random.default_rng(0).multinomial(500, [0.6, 0.4], 28).astype(float)
    assert change_point(steady, 0.001) is None
    steady[20:] = steady[20:, ::-1]
    assert change_point(steady, 0.001) == 20
