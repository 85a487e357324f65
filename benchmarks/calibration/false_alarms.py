"""Experiments in which nobody is left behind, with 8 metrics and 3 attributes, over 180 days.

Each simulated population is split anew for several experiments, which is all that chance does in
a real one, and makes their sums one product of matrices.
"""

from collections import defaultdict
from datetime import timedelta
from typing import NamedTuple

import numpy as np

from benchmarks.calibration.audit import START, stratum, terms
from benchmarks.calibration.described import GROUP_TERMS, audit_described, terms_with_history
from benchmarks.calibration.released import released_flags
from ineq_core.audit.findings import findings
from ineq_core.config import Thresholds
from ineq_core.stats import budget
from ineq_core.stats.atkinson import index_and_variance
from ineq_core.stats.contrast import two_sided_p
from ineq_core.stats.sums import SUM_NAMES, PowerSums

METRICS, DAYS, HISTORY_DAYS, RAMP_DAY, EPSILON = 8, 180, 28, 8, 0.5
LOOKS = [3, *filter(budget.is_big, range(4, DAYS)), DAYS]
"""The first, which has the fewest units; the big ones; and the final one."""
SPLITS_OF_A_POPULATION = 25


def _noisy(random, appetite, days):
    return appetite * random.gamma(days, size=appetite.shape)


def _rare(random, appetite, days):
    return appetite * random.poisson(-np.log(0.98) * days / DAYS, appetite.shape)


# Each unit's lasting appetite, and its total over some days given that appetite.
DISTRIBUTIONS = {
    "counts": (lambda r, size: r.gamma(1, 0.3, size), lambda r, each, days: r.poisson(each * days)),
    "lognormal σ = 1": (lambda r, size: r.lognormal(0, 1, size), _noisy),
    "lognormal σ = 2": (lambda r, size: r.lognormal(0, 2, size), _noisy),
    "Pareto 1.5": (lambda r, size: 1 + r.pareto(1.5, size), _noisy),
    "98% zeros": (lambda r, size: r.lognormal(0, 1, size), _rare),
}
# The treated share in each phase.
SPLITS = {"50/50": [0.5], "95/5": [0.05], "ramp to 50/50": [0.1, 0.5], "ramp to 95/5": [0.01, 0.05]}
# Each group's share of the units. A later group is more active.
ATTRIBUTES = {
    "country": [0.5, 0.25, 0.15, 0.08, 0.02],
    "device": [0.6, 0.3, 0.1],
    "plan": [0.9, 0.1],
}
GROUPS = [(name, f"g{n}") for name, shares in ATTRIBUTES.items() for n in range(len(shares))]


class Rates(NamedTuple):
    """Shares of the experiments."""

    queued: float
    lost: float
    """Those with a `group_loss`."""
    audited: float
    """Of the final look's groups, those that were large enough."""
    released: float = np.nan
    papers: float = np.nan


def other_looks():
    """The most that the days which are not simulated may spend, their checks included."""
    limits = Thresholds()
    return sum(
        limits.alpha * (1 - budget.CHECKS_SHARE) * budget.look_share(day, False, limits.min_days)
        + limits.sample_ratio_p * budget.check_factor(day, False)
        for day in range(1, DAYS)
        if day not in LOOKS
    )


def papers_p_value(sums, epsilon):
    """The paper's test: strata pooled, and the two arms' variances added."""
    pooled = np.moveaxis(sums.sum(axis=-2), 1, 0)[: len(SUM_NAMES)]
    with np.errstate(all="ignore"):
        index, variance = index_and_variance(PowerSums(*pooled), epsilon)
    return two_sided_p(index[..., 1] - index[..., 0], np.sqrt(variance.sum(axis=-1)))


def _population(random, distribution, units, kept, looks, epsilon, traffic):
    """For each look and split: the sums by arm, those by group, and the site's.

    The treatment keeps the share `kept` of everyone's activity.
    """
    draw_appetite, draw_total = DISTRIBUTIONS[distribution]
    size = units * 6 // 5
    groups = [random.choice(len(shares), size, p=shares) for shares in ATTRIBUTES.values()]
    appetite = draw_appetite(random, (METRICS, size)) * 1.2 ** sum(groups)
    # Heavy users enrol first, and a sixth of the site never does.
    order = np.argsort(-np.log(appetite).sum(axis=0) - random.normal(size=size))
    appetite, enrols_on = appetite[:, order], 1 + (np.arange(size) / units) ** 2 * DAYS // 1
    members = [each[order] == n for each in groups for n in range(each.max() + 1)]
    phase = (enrols_on >= RAMP_DAY).astype(int)
    chance = np.array([np.take(shares, phase, mode="clip") for shares in SPLITS.values()])
    treated = random.random((SPLITS_OF_A_POPULATION, *chance.shape)) < chance
    treated = treated.reshape(-1, size).T.astype(float, order="C")

    history = draw_total(random, appetite, HISTORY_DAYS).astype(float)
    # Those that traffic leaves out are like the others.
    outside = [
        draw_appetite(random, appetite.shape) * 1.2 ** sum(groups)
        for _ in range(round(1 / traffic) - 1)
    ]
    totals, others = np.zeros_like(appetite), np.zeros((len(outside), *appetite.shape))
    for day, days in zip(looks, np.diff([0, *looks]), strict=True):
        totals += draw_total(random, appetite, days)
        without = with_it = terms_with_history(totals, history, epsilon)
        if kept < 1:
            counts = distribution == "counts"
            left = random.binomial(totals.astype(int), kept) if counts else totals * kept
            with_it = terms_with_history(left.astype(float), history, epsilon)
        phases = [(phase == number) & (enrols_on <= day) for number in (0, 1)]
        arms = np.stack([_by_arm(without, with_it, treated, each) for each in phases], -2)
        some = without[GROUP_TERMS]
        some = some, with_it[GROUP_TERMS] if kept < 1 else some
        by_group = [
            np.stack([_by_arm(*some, treated, each & group) for each in phases], -2)
            for group in members
        ]
        site = without.sum(axis=-1)
        for their_appetite, their_totals in zip(outside, others, strict=True):
            their_totals += draw_total(random, their_appetite, days)
            site[: len(SUM_NAMES)] += terms(their_totals, epsilon).sum(axis=-1)
        site = np.broadcast_to(site, (len(arms), *site.shape))
        for number, (split, shares) in enumerate(SPLITS.items()):
            parts = arms[:, number], np.stack([each[:, number] for each in by_group], -1)
            if len(shares) == 1:
                parts = [part.sum(axis=3, keepdims=True) for part in parts]
            yield (split, day), (*parts, site)


def _by_arm(without, with_it, treated, chosen):
    """Experiment × split × term × metric × arm, over the chosen units."""
    same, treated, without = with_it is without, treated[chosen], without[..., chosen]
    taken = np.tensordot(treated, without, (0, -1))
    given = taken if same else np.tensordot(treated, with_it[..., chosen], (0, -1))
    arms = np.stack([without.sum(axis=-1) - taken, given], -1)
    return arms.reshape(SPLITS_OF_A_POPULATION, len(SPLITS), *arms.shape[1:])


def false_alarms(
    distribution,
    experiments=1000,
    units=10_000,
    kept=1.0,
    splits=SPLITS,
    looks=LOOKS,
    seed=0,
    epsilon=EPSILON,
    traffic=1.0,
):
    """The `Rates` of each split, without history and with it."""
    random = np.random.default_rng([seed, list(DISTRIBUTIONS).index(distribution)])
    simulated = defaultdict(list)
    for _ in range(experiments // SPLITS_OF_A_POPULATION):
        for look, found in _population(random, distribution, units, kept, looks, epsilon, traffic):
            simulated[look].append(found)
    rates = {}
    for split in splits:
        parts = {day: zip(*simulated.pop((split, day)), strict=True) for day in looks}
        sums = {day: list(map(np.concatenate, each)) for day, each in parts.items()}
        rates[split] = [
            _rates(sums, SPLITS[split], adjust, epsilon, traffic) for adjust in (False, True)
        ]
    return rates


def _rates(looks, shares, adjust, epsilon, traffic):
    since = [None, START + timedelta(RAMP_DAY - 1)]
    strata = [stratum(share, since=since[n]) for n, share in enumerate(shares)]
    queued, lost, released, papers = set(), set(), set(), set()
    for day, (sums, groups, site) in looks.items():
        results = audit_described(
            sums, site, strata, epsilon, day, DAYS, groups, GROUPS, adjust, traffic
        )
        found = findings(results)
        queued |= set(found["experiment_no"])
        lost |= set(found.loc[found["kind"].eq("group_loss"), "experiment_no"])
        if not adjust:
            released |= set(released_flags(results.impacts, day, day == DAYS)["experiment_no"])
            uneven = results.checks.query("check_name == 'sample_ratio' and p_value < 0.001")
            released |= set(uneven["experiment_no"])
            papers |= set(np.flatnonzero((papers_p_value(sums, epsilon) < 0.05).any(axis=1)))
    audited = results.groups["verdict"].ne("not_audited").mean()
    others = [] if adjust else [len(each) / len(sums) for each in (released, papers)]
    return Rates(len(queued) / len(sums), len(lost) / len(sums), audited, *others)
