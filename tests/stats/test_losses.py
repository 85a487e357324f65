"""The test of a group where such tests break: the far tail of few skewed units in unequal arms."""

import numpy as np
import pytest
from scipy import stats

from ineq_core.stats.losses import MeanSums, Sample, compare

RUNS, LEVEL, FEWEST = 20_000, 0.002, 30


def sums(random, blocks, count):
    """Of so many blocks of units, for each run."""
    return MeanSums(*blocks[:, random.integers(blocks.shape[1], size=(RUNS, count))].sum(axis=-1))


def sample(control, treatment, ratio):
    return Sample(RUNS, np.arange(RUNS), control.n + treatment.n, control, treatment.scaled(ratio))


@pytest.mark.parametrize("history", [0, 1])
@pytest.mark.parametrize("sigma", [0.5, 2])
@pytest.mark.parametrize("arms", [(1, 1), (19, 1), (1, 19)])
def test_neither_tail_exceeds_its_level(arms, sigma, history):
    random = np.random.default_rng(0)
    appetite = random.lognormal(0, sigma, (10_000, FEWEST))
    x, h = (appetite * random.gamma(4, size=appetite.shape) * each for each in (1, history))
    blocks = np.stack([np.ones_like(x), x, x * x, h, h * h, x * h]).sum(axis=-1)
    group, rest = ([sums(random, blocks, size * arm) for arm in arms] for size in (1, 4))
    unchanged, proportional = (compare(sample(*group, r), sample(*rest, r)) for r in (1, 0.7))
    for z in (unchanged.z_own, -unchanged.z_own, proportional.z_gap, -proportional.z_gap):
        assert (z > stats.norm.isf(LEVEL)).sum() <= stats.binom.isf(0.001, RUNS, LEVEL)
