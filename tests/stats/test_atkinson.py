"""The index's axioms, and its variance."""

import numpy as np
from hypothesis import assume, given
from hypothesis import strategies as st
from pytest import approx

from ineq_core.stats.atkinson import index_and_variance
from ineq_core.stats.sums import SUM_NAMES, PowerSums
from tests import oracle

value = st.floats(0.01, 1e4)
samples = st.lists(value, min_size=2, max_size=40)
epsilons = st.sampled_from([0.05, 0.2, 0.5, 0.99, 1, 1.5, 2])


def index(values, epsilon):
    return float(index_and_variance(PowerSums.of(values, epsilon), epsilon)[0])


@given(value, st.integers(1, 1000), epsilons)
def test_equal_values_have_no_inequality_and_no_variance(x, size, epsilon):
    assert index_and_variance(PowerSums.of([x] * size, epsilon), epsilon) == (0, 0)


@given(samples, st.floats(1e-6, 1e6), epsilons)
def test_scale_does_not_matter(values, scale, epsilon):
    assert index(np.array(values) * scale, epsilon) == approx(index(values, epsilon), abs=1e-9)


@given(samples, st.integers(2, 9), epsilons)
def test_replication_does_not_matter(values, times, epsilon):
    assert index(values * times, epsilon) == approx(index(values, epsilon), abs=1e-9)


@given(samples, st.floats(0.05, 0.5), epsilons)
def test_a_transfer_to_the_poorer_lowers_it(values, part, epsilon):
    before = np.sort(values)
    assume(before[-1] > 1.5 * before[0])
    after = before.copy()
    after[[0, -1]] += np.array([1, -1]) * part * (before[-1] - before[0])
    assert index(after, epsilon) < index(before, epsilon)


@given(samples, samples, epsilons)
def test_sums_of_parts_are_sums_of_the_whole(left, right, epsilon):
    parts = PowerSums.of(left, epsilon) + PowerSums.of(right, epsilon)
    whole = PowerSums.of(left + right, epsilon)
    for name in SUM_NAMES:
        assert getattr(parts, name) == approx(getattr(whole, name), rel=1e-9, abs=1e-7)


@given(samples, epsilons)
def test_it_matches_the_definition(values, epsilon):
    assert index(values, epsilon) == approx(oracle.atkinson(values, epsilon), abs=1e-9)


def test_the_variance_matches_the_jackknife():
    values = np.random.default_rng(0).gamma(2, size=2000)
    for epsilon in (0.2, 1, 1.3):
        left_out = [oracle.atkinson(np.delete(values, i), epsilon) for i in range(len(values))]
        _, variance = index_and_variance(PowerSums.of(values, epsilon), epsilon)
        assert variance == approx(np.var(left_out) * (len(values) - 1), rel=0.02)
