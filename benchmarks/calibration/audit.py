"""Audits simulated power sums, in place of the ones that the warehouse would return."""

from datetime import date, timedelta

import numpy as np
import pandas as pd

from ineq_core.audit.checks import compare_to_rules, run_checks
from ineq_core.audit.experiment import ALL, Experiment
from ineq_core.audit.impacts import estimate
from ineq_core.audit.losses import estimate_losses
from ineq_core.audit.strata import Design, Stratum
from ineq_core.audit.totals import Totals
from ineq_core.audit.verdicts import judge
from ineq_core.config import parse_project
from ineq_core.stats.sums import SUM_NAMES

START, DAYS = date(2026, 1, 1), 28


def terms(x, epsilon):
    """Each unit's term of each power sum, along a new first axis."""
    y = x ** (1 - epsilon)
    return np.stack([np.ones_like(x), x > 0, x, y, x * x, y * y, x * y])


def stratum(treated_share, segment=ALL, since=None):
    return Stratum(segment, since, (1 - treated_share, treated_share))


def project_of(metrics, epsilon):
    """With a negative epsilon, lower is better in all of them."""
    metric = {"source": "t", "value": "x", "direction": "lower" if epsilon < 0 else "higher"}
    return parse_project({"metrics": dict.fromkeys(metrics, metric), "epsilon": abs(epsilon)})


def audit(sums, site, strata, epsilon, day=DAYS, traffic=1.0):
    """`sums` is experiment × power sum × metric × stratum × arm; `site` lacks the last two."""
    experiments, _, metrics, *_ = sums.shape
    names = [f"m{number}" for number in range(metrics)]
    project, epsilon = project_of(names, epsilon), abs(epsilon)
    as_of = START + timedelta(day - 1)
    experiment = Experiment(
        name="simulated",
        as_of=as_of,
        start=START,
        end=START + timedelta(DAYS - 1),
        traffic=traffic,
        variants=["control", "treatment"],
    )
    axes = {"experiment_no": range(experiments), "metric": names}
    arms = _table(sums, axes | {"stratum": range(len(strata)), "arm": range(2)}).query("n > 0")
    designs = [Design(experiment=experiment, strata=strata)] * experiments
    arms, site = (table.assign(epsilon=epsilon) for table in (arms, _table(site, axes)))
    return judged(Totals.of_sums(designs, arms, site), project)


def judged(totals, project):
    checks = run_checks(totals, project, compare_to_rules)
    impacts, groups = estimate(totals, project), estimate_losses(totals, project)
    return judge(totals.designs, checks, impacts, project.thresholds, groups=groups)


def holding(rows, prefix, truth):
    """The share of the intervals that hold the truth."""
    return (rows[f"{prefix}ci_low"].le(truth) & rows[f"{prefix}ci_high"].ge(truth)).mean()


def _table(sums, axes):
    index = pd.MultiIndex.from_product(axes.values(), names=list(axes))
    rows = np.moveaxis(sums, 1, -1).reshape(-1, len(SUM_NAMES))
    return pd.DataFrame(rows, index, SUM_NAMES).reset_index()
