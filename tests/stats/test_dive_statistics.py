"""The deep dive's own standard errors against simulation, and its histograms against units."""

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from ineq_core.audit.dive.changes import lifts
from ineq_core.stats.groups import Groups
from ineq_core.stats.histogram import Histogram
from ineq_core.stats.sums import SUM_NAMES, PowerSums
from ineq_core.warehouse.dive import BINS_PER_E

SHARE = np.array([0.7, 0.3])


def histogram(*strata):
    x = np.concatenate(strata).astype(float)
    units = pd.DataFrame({"x": x, "xx": x * x, "s": np.repeat([0, 1], list(map(len, strata)))})
    with np.errstate(divide="ignore"):
        bins = units.groupby(["s", np.floor(np.log(x) * BINS_PER_E)])
    columns = bins["s"].min(), bins.size(), bins["x"].sum(), bins["xx"].sum()
    return Histogram(SHARE, *(c.to_numpy() for c in (*columns, bins["x"].min(), bins["x"].max())))


totals = st.lists(st.floats(1e-3, 1e6) | st.floats(1000, 1010) | st.just(0.0), min_size=1)


@given(totals, totals, st.floats(0.05, 0.95))
def test_a_histogram_stands_in_for_its_units(first, second, epsilon):
    first = [*first, 1.0]
    binned, x = histogram(first, second), np.array(first + second)
    w = np.repeat(SHARE / [len(first), len(second)], [len(first), len(second)])

    assert binned.mean == approx(w @ x)
    assert binned.gini == approx(w @ np.abs(x[:, None] - x) @ w / 2 / (w @ x), abs=1e-3)
    assert SHARE @ (binned.power_sums(epsilon).y / binned.sizes) == approx(
        w @ x ** (1 - epsilon), rel=1e-8
    )
    curve = binned.lorenz(np.linspace(0, 1, 21))
    assert curve[[0, -1]] == approx([0, 1]) and (np.diff(curve, 2) > -1e-9).all()


def test_a_deciles_variance_is_that_of_repeated_samples():
    random = np.random.default_rng(0)
    samples = [
        histogram(random.lognormal(0, 1, 700), random.lognormal(1, 0.5, 1500)).slices(10)
        for _ in range(400)
    ]
    means, variances = np.array(samples).transpose(1, 0, 2)
    assert np.sqrt(variances.mean(axis=0)) == approx(means.std(axis=0), rel=0.12)


def test_a_tenth_at_the_edge_of_the_zeros_shows_no_change_that_is_not_there():
    random, edge = np.random.default_rng(0), []

    def arm(zeros):
        return histogram(*(random.poisson(-np.log(zeros), size) for size in (700, 300))).slices(10)

    for _ in range(300):
        edge += [lift for lift in lifts(arm(0.595), arm(0.595))[5:7] if lift]
    assert sum(lift.value == -1 for lift in edge) > 30
    assert all(lift.low < lift.high for lift in edge)
    assert np.mean([lift.clear for lift in edge]) <= 0.05
    assert lifts(arm(0.4), arm(0.7))[5].clear


def test_a_groups_variances_are_those_of_repeated_samples():
    random, found = np.random.default_rng(0), []
    for _ in range(600):
        cells = []
        for stratum, size in enumerate((600, 1400)):
            group = random.choice(3, size, p=[0.2 + 0.3 * stratum, 0.5 - 0.3 * stratum, 0.3])
            x = random.lognormal(group / 2 + stratum, 0.6)
            cells.append([PowerSums.of(x[group == n], 0.5) for n in range(3)])
        table = (np.array([[getattr(c, name) for c in row] for row in cells]) for name in SUM_NAMES)
        groups = Groups(SHARE, PowerSums(*table))
        whole = groups.whole
        index = 1 - (SHARE @ (whole.y / whole.n)) ** 2 / (SHARE @ (whole.x / whole.n))
        without, variance = groups.index_without(0.5)
        found.append([*groups.means(), index - without, variance])
    means, their_variance, steps, step_variance = np.array(found).transpose(1, 0, 2)
    assert np.sqrt(their_variance.mean(axis=0)) == approx(means.std(axis=0), rel=0.1)
    assert np.sqrt(step_variance.mean(axis=0)) == approx(steps.std(axis=0), rel=0.1)
