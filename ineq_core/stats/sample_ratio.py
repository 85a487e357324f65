"""Do the arms' sizes fit their declared weights?"""

from typing import NamedTuple

import numpy as np
from scipy.special import bdtr, bdtrc, chdtrc, xlogy

from ineq_core.stats.sums import Floats

# Below this expected count the chi-square's far tail, where the check decides, is too thin.
EXACT_BELOW = 25


def p_value(counts: Floats, weights: Floats) -> float:
    """Pearson's chi-square; for small counts, each arm's exact binomial test, with Bonferroni."""
    open_arms = weights > 0
    if counts[~open_arms].any():
        return 0.0
    counts, shares = counts[open_arms], weights[open_arms] / weights.sum()
    total, arms = int(counts.sum()), len(counts)
    if arms < 2 or total == 0:
        return 1.0
    expected = total * shares
    if expected.min() >= EXACT_BELOW:
        return float(chdtrc(arms - 1, ((counts - expected) ** 2 / expected).sum()))
    tail = np.minimum(bdtr(counts, total, shares), bdtrc(counts - 1, total, shares)).min()
    return min(1.0, float(2 * tail * (1 if arms == 2 else arms)))


class Split(NamedTuple):
    """Some arms' units and weights, and the p-value under which the two do not fit."""

    counts: Floats
    weights: Floats
    level: float

    @property
    def p_value(self) -> float:
        return p_value(self.counts, self.weights)

    @property
    def fits(self) -> bool:
        return self.p_value >= self.level


def change_point(daily_counts: Floats, level: float) -> int | None:
    """The row of a days-by-arms table from which the split differs most, if beyond chance."""
    if len(daily_counts) < 2:
        return None

    def log_likelihood(counts: Floats) -> Floats:
        return xlogy(counts, counts / counts.sum(axis=-1, keepdims=True)).sum(axis=-1)

    total = daily_counts.sum(axis=0)
    before = daily_counts.cumsum(axis=0)[:-1]
    gain = log_likelihood(before) + log_likelihood(total - before) - log_likelihood(total)
    significant = chdtrc(len(total) - 1, 2 * gain.max()) * len(gain) < level
    return int(gain.argmax()) + 1 if significant else None
