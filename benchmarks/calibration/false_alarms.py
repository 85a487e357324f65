"""A/A experiments with 8 metrics, looked at on each of 28 days."""

from datetime import timedelta

import numpy as np

from benchmarks.calibration.audit import DAYS, START, audit, stratum, terms
from ineq_core.audit.findings import findings
from ineq_core.stats.atkinson import index_and_variance
from ineq_core.stats.contrast import two_sided_p
from ineq_core.stats.sums import PowerSums

METRICS, RAMP_DAY = 8, 8


def _noisy(random, appetite):
    return appetite * random.standard_exponential(appetite.shape)


def _rare(random, appetite):
    return appetite * (random.random(appetite.shape) < 1 - 0.98 ** (1 / DAYS))


# Each unit's lasting appetite, and a day's value given that appetite.
DISTRIBUTIONS = {
    "counts": (lambda r, size: r.gamma(1, 0.3, size), lambda r, appetite: r.poisson(appetite)),
    "lognormal σ = 1": (lambda r, size: r.lognormal(0, 1, size), _noisy),
    "lognormal σ = 2": (lambda r, size: r.lognormal(0, 2, size), _noisy),
    "Pareto 1.5": (lambda r, size: 1 + r.pareto(1.5, size), _noisy),
    "98% zeros": (lambda r, size: r.lognormal(0, 1, size), _rare),
}
# The treated share in each phase.
SPLITS = {"50/50": [0.5], "95/5": [0.05], "ramp to 50/50": [0.1, 0.5], "ramp to 95/5": [0.01, 0.05]}


def papers_p_value(sums, epsilon):
    """The paper's test: strata pooled, and the two arms' variances added."""
    pooled = np.moveaxis(sums.sum(axis=-2), 1, 0)
    with np.errstate(all="ignore"):
        index, variance = index_and_variance(PowerSums(*pooled), epsilon)
    return two_sided_p(index[..., 1] - index[..., 0], np.sqrt(variance.sum(axis=-1)))


def _experiment(random, distribution, units, epsilon):
    """Day × power sum × metric × group: each split's strata and arms, then the whole site."""
    draw_appetite, draw_day = DISTRIBUTIONS[distribution]
    appetite = draw_appetite(random, (METRICS, units * 6 // 5))
    # Heavy users enrol first, and a sixth of the site never does.
    keenness = np.log(appetite).sum(axis=0) + random.normal(size=appetite.shape[1])
    enrols_on = 1 + (np.argsort(np.argsort(-keenness)) / units) ** 2 * DAYS // 1
    groups = []
    for shares in SPLITS.values():
        phase = (enrols_on >= RAMP_DAY) * (len(shares) - 1)
        treated = random.random(len(phase)) < np.take(shares, phase)
        groups += [(phase == n) & (treated == arm) for n in range(len(shares)) for arm in (0, 1)]
    members, totals, days = np.array(groups), np.zeros_like(appetite), []
    for day in range(1, DAYS + 1):
        totals += draw_day(random, appetite)
        enrolled = np.vstack([members & (enrols_on <= day), np.ones(len(enrols_on))])
        days.append(terms(totals, epsilon).reshape(-1, len(enrols_on)) @ enrolled.T)
    return np.reshape(days, (DAYS, -1, METRICS, len(groups) + 1))


def false_alarms(distribution, experiments=1000, units=10_000, epsilon=0.5, seed=0):
    """For each split: the shares ever queued by ineq and ever flagged by the paper's test, and
    the share of final tests that were large enough to be audited."""
    random = np.random.default_rng([seed, list(DISTRIBUTIONS).index(distribution)])
    simulated = np.stack(
        [_experiment(random, distribution, units, epsilon) for _ in range(experiments)], 1
    )
    rates, first = {}, 0
    for split, shares in SPLITS.items():
        since = [None, START + timedelta(RAMP_DAY - 1)]
        strata = [stratum(share, since=since[n]) for n, share in enumerate(shares)]
        ours, papers = set(), np.zeros(experiments, bool)
        for day, groups in enumerate(simulated, 1):
            sums = groups[..., first : first + 2 * len(strata)].reshape(*groups.shape[:3], -1, 2)
            results = audit(sums, groups[..., -1], strata, epsilon, day)
            ours |= set(findings(results)["experiment_no"])
            papers |= (papers_p_value(sums, epsilon) < 0.05).any(axis=1)
        audited = results.impacts["verdict"].ne("not_audited").mean()
        rates[split] = len(ours) / experiments, papers.mean(), audited
        first += 2 * len(strata)
    return rates
