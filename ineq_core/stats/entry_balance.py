"""Did the arms' units enter on the same days?"""

import numpy as np
from scipy.special import chdtrc

from ineq_core.stats.sums import Floats

# Days are merged until the smallest arm expects this many units, so that the far tail is right.
EXPECTED = 10


def test(strata: list[Floats]) -> tuple[float, int]:
    """The p-value of tables of new units by day and arm, and the position of the worst table.

    Each table is tested for a shift (Kruskal-Wallis) and for any difference (chi-square). A small
    shift in every stratum shows only in their sum, which is one more test. Bonferroni joins them.
    """
    p_values, shifts = {}, []
    for position, counts in enumerate(map(_merged, strata)):
        days, arms = counts.shape
        if days > 1 and arms > 1:
            expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
            apart = chdtrc((days - 1) * (arms - 1), ((counts - expected) ** 2 / expected).sum())
            shifts.append((arms - 1, _kruskal_wallis(counts)))
            p_values[position] = min(apart, chdtrc(*shifts[-1]))
    if not p_values:
        return 1.0, 0
    smallest = min(*p_values.values(), chdtrc(*np.sum(shifts, axis=0)))
    tests = 2 * len(p_values) + (len(p_values) > 1)
    return min(1.0, float(smallest) * tests), min(p_values, key=p_values.__getitem__)


def _merged(counts: Floats) -> Floats:
    counts = counts[:, counts.sum(axis=0) >= 2 * EXPECTED]
    if not counts.size:
        return counts
    needed = EXPECTED * counts.sum() / counts.sum(axis=0).min()
    entered, firsts, before = counts.sum(axis=1).cumsum(), [0], 0.0
    for day, total in enumerate(entered.tolist(), 1):
        if min(total - before, entered[-1] - total) >= needed:
            firsts.append(day)
            before = total
    return np.add.reduceat(counts, firsts)


def _kruskal_wallis(counts: Floats) -> float:
    by_day, by_arm = counts.sum(axis=1), counts.sum(axis=0)
    rank = by_day.cumsum() - (by_day + counts.sum()) / 2
    return float((counts.sum() - 1) * ((rank @ counts) ** 2 / by_arm).sum() / (by_day @ rank**2))
