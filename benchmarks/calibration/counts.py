"""Experiments on counts, drawn from their exact distribution, so that any size is quick."""

from datetime import timedelta

import numpy as np
import pandas as pd
from scipy import stats

from benchmarks.calibration.audit import START, judged, stratum, terms
from ineq_core.audit.experiment import Experiment
from ineq_core.audit.strata import Design
from ineq_core.audit.totals import Totals
from ineq_core.config import parse_project
from ineq_core.stats.sums import SUM_NAMES

EPSILON = 0.2
VALUES = np.arange(250.0)
RATES = stats.gamma(0.8, scale=4).ppf((np.arange(200) + 0.5) / 200)
"""The units' expected totals, the lightest first."""
LIGHT = np.arange(len(RATES)) < 0.4 * len(RATES)
_NAMES = [*SUM_NAMES, "ones", "fractional", "y_over_x"]
TERMS = np.vstack(
    [terms(VALUES, EPSILON), VALUES == 1, 0 * VALUES, (VALUES > 0) / VALUES.clip(1) ** EPSILON]
).T


def shares(rates, weights=None):
    """Of units with each of VALUES."""
    found = np.average(stats.poisson.pmf(VALUES, np.ravel(rates)[:, None]), 0, weights)
    return found / found.sum()


def index(distribution):
    return 1 - (distribution @ VALUES ** (1 - EPSILON)) ** (1 / (1 - EPSILON)) / (
        distribution @ VALUES
    )


def draw(random, control, treatment, units, experiments, metrics=1):
    """Sums by experiment, metric, arm and term. Only the first metric is treated."""
    drawn = random.multinomial(units // 2, control, (experiments, metrics, 2))
    drawn[:, 0, 1] = random.multinomial(units // 2, treatment, experiments)
    return drawn @ TERMS


def on_day(day, end=None):
    as_of, end = (number and START + timedelta(number - 1) for number in (day, end))
    variants = ["control", "treatment"]
    return Experiment(name="simulated", as_of=as_of, start=START, end=end, variants=variants)


def audit_counts(sums, experiments, rest=None, **thresholds):
    """`rest` holds the terms of the site's other units. With none, there is no site."""
    names = [f"m{number}" for number in range(sums.shape[1])]
    metrics = {name: {"source": "t", "value": name} for name in names}
    project = parse_project({"metrics": metrics, "epsilon": EPSILON, "thresholds": thresholds})

    def table(values, **more):
        axes = {"experiment_no": range(len(sums)), "metric": names, **more}
        keys = pd.MultiIndex.from_product(axes.values(), names=list(axes))
        rows = pd.DataFrame(values.reshape(len(keys), -1), keys, _NAMES)
        return rows.reset_index().assign(epsilon=EPSILON)

    experiments = experiments if isinstance(experiments, list) else [experiments] * len(sums)
    designs = [Design(experiment=each, strata=[stratum(0.5)]) for each in experiments]
    site = None if rest is None else table(sums.sum(axis=2) + rest)
    return judged(Totals.of_sums(designs, table(sums, stratum=[0], arm=[0, 1]), site), project)


def flagged(impacts):
    return impacts[
        impacts[["verdict", "sitewide_verdict"]].isin(["increase", "decrease"]).any(axis=1)
    ]
