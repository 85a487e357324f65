import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import ineq_core as ineq
from tests import oracle


@pytest.mark.parametrize("container", [list, np.array, pd.Series, pl.Series, pa.array])
def test_eight_zeros_and_two_ones(container):
    assert ineq.atkinson(container([0] * 8 + [1] * 2)) == approx(
        (0.331259695, 0.01118034), abs=1e-9
    )


@given(
    st.lists(st.floats(0.01, 1e6), min_size=1, max_size=30), st.sampled_from([0.2, 0.5, 1, 2, 10])
)
def test_the_index_is_the_definitions(values, epsilon):
    assert ineq.atkinson(values, epsilon).value == approx(
        oracle.atkinson(values, epsilon), abs=1e-9
    )


def test_the_variance_of_a_long_array_is_that_of_its_influence():
    x = np.random.default_rng(0).lognormal(size=100_001)
    y, index = x**0.8, oracle.atkinson(x, 0.2)
    influence = (1 - index) * (x / x.mean() - y / (0.8 * y.mean()))
    assert ineq.atkinson(x) == approx((index, influence.var() / len(x)), rel=1e-9)
    assert ineq.atkinson(ineq.power_sums(x)) == ineq.atkinson(x)


@pytest.mark.parametrize(
    ("values", "epsilon", "message"),
    [
        ([1, -1], 0.2, "position 1, are negative"),
        ([1, None], 0.2, "missing"),
        (np.ma.array([1, 2], mask=[0, 1]), 0.2, "missing"),
        ([1, np.inf], 0.2, "infinite"),
        ([1, 1e200], 0.2, "too large"),
        ([1, 0], 1, "epsilon below 1"),
        ([0, 0], 0.2, "All values are zero"),
        ([], 0.2, "shape"),
        ([[1, 2]], 0.2, "shape"),
        (["a"], 0.2, "not all numbers"),
        ([1, 2], 0, "above 0"),
    ],
)
def test_values_that_have_no_index(values, epsilon, message):
    with pytest.raises(ineq.InputError, match=message):
        ineq.atkinson(values, epsilon)
