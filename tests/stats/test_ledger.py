"""The ledger against simulated years whose truth is known."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.calibration.ledger import TRUTHS, score
from ineq_core.stats.shrinkage import shrink


@pytest.mark.parametrize("truths", TRUTHS)
def test_the_shrunken_sum_is_nearer_the_truth_and_its_interval_covers_it(truths):
    (plain, _), (shrunken, covered) = score(TRUTHS[truths], experiments=60, years=50).values()
    assert shrunken < 0.7 * plain
    assert covered >= 0.86


@given(st.lists(st.tuples(st.floats(-1, 1), st.floats(0, 1)), min_size=1, max_size=8))
def test_any_estimates_get_finite_figures(pairs):
    estimates, errors = np.array(pairs).T
    found = shrink(estimates, errors, np.arange(len(pairs)))
    assert np.isfinite(found).all() and (found.own_variance >= 0).all()


def test_a_precise_estimate_stays_and_a_noisy_one_gives_way():
    estimates = np.array([0.02, 0.02, *np.random.default_rng(0).normal(0, 0.001, 50)])
    precise, noisy = shrink(estimates, np.array([1e-4, 0.02, *[0.001] * 50]), np.arange(2)).value
    assert precise == pytest.approx(0.02, rel=0.01) and abs(noisy) < 0.002
