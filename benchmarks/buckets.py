"""`python -m benchmarks.buckets`: false alarms from dealing buckets, and from dealing units."""

import numpy as np

from benchmarks.harness import row
from ineq_core.audit.calibration import Plan
from ineq_core.config import Thresholds
from ineq_core.stats.rerandomise import Trials, deal
from ineq_core.stats.sums import SUM_NAMES, PowerSums

POPULATION, SIZE, SPLIT, EPSILON, REPEATS = 200_000, 10_000, 0.05, 0.5, 10_000
SHAPES = {
    "counts": lambda random: random.negative_binomial(1, 0.15, POPULATION),
    "lognormal, σ = 2": lambda random: random.lognormal(0, 2, POPULATION),
    "Pareto 1.5": lambda random: random.pareto(1.5, POPULATION) + 1,
    "95% zeros": lambda random: (
        random.lognormal(0, 1, POPULATION) * random.binomial(1, 0.05, POPULATION)
    ),
}


def by_buckets(units, random):
    plan = Plan.of(POPULATION, SIZE, SPLIT, Thresholds())
    sums = np.zeros((*plan.layout[::-1], len(SUM_NAMES)))
    for shuffle in sums:
        np.add.at(shuffle, random.integers(plan.layout.buckets, size=POPULATION), units)
    return deal(sums, plan.control, plan.treatment, REPEATS, seed=0)


def by_units(units, random):
    starts = [0, round(SIZE * (1 - SPLIT))]
    deals = (random.choice(POPULATION, SIZE, replace=False) for _ in range(REPEATS))
    return np.stack([np.add.reduceat(units[dealt], starts) for dealt in deals], axis=1)


def main():
    row("metric", "ineq, buckets", "ineq, units", "paper, buckets", "paper, units")
    row(*["---"] * 5)
    for name, shape in SHAPES.items():
        random = np.random.default_rng(0)
        each = PowerSums.of(shape(random)[:, None], EPSILON)
        units = np.column_stack([getattr(each, column) for column in SUM_NAMES])
        both = [Trials.of(dealer(units, random), EPSILON, 10) for dealer in (by_buckets, by_units)]
        tests = Trials.alarms, Trials.alarms_by_the_paper
        row(name, *(f"{test(trials, 0.05) / len(trials):.1%}" for test in tests for trials in both))


if __name__ == "__main__":
    main()
