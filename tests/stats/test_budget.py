import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from ineq_core.stats.budget import holm, look_share


@given(st.integers(1, 2000), st.integers(1, 10))
def test_the_looks_of_an_experiment_spend_no_more_than_the_budget(length, min_days):
    shares = [look_share(day, day == length, min_days) for day in range(1, length + 1)]
    assert 0.8 <= sum(shares) <= 1


def test_holm_by_hand_in_two_families():
    p_values = pd.Series([0.01, 0.04, 0.03, np.nan, 0.005, 0.6, 0.7])
    adjusted = holm(p_values, pd.Series([0, 0, 0, 0, 0, 1, 1]))
    assert adjusted.tolist() == approx([0.03, 0.06, 0.06, np.nan, 0.02, 1, 1], nan_ok=True)
