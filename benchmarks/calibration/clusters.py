"""Experiments that randomise accounts, whose members are alike in their level and their spread."""

from dataclasses import replace
from datetime import timedelta
from functools import cache
from itertools import product

import numpy as np
import pandas as pd

from benchmarks.calibration.audit import DAYS, START, holding, judged, stratum, terms
from benchmarks.harness import row
from ineq_core.audit.experiment import Experiment
from ineq_core.audit.findings import findings
from ineq_core.audit.strata import ClusterCount, Design
from ineq_core.audit.totals import ARM, HISTORY_NAMES, OWN_HISTORY, Totals
from ineq_core.config import parse_project
from ineq_core.stats import atkinson
from ineq_core.stats.clusters import BLOCKS
from ineq_core.stats.sums import SUM_NAMES

EPSILON, METRICS, LOOKS = 0.2, ["m0", "m1"], [3, 7, 14, 21, DAYS]
# The σ of a lognormal size. At 1.25, the largest tenth of the clusters holds half of the units.
SIZES = {"equal": 0.0, "very unequal": 1.25}
CLUSTERS = (30, 100, 2000)
UNITS_AT_ONCE = 400_000
PROJECT = parse_project(
    {"metrics": {name: {"source": "t", "value": name} for name in METRICS}, "epsilon": EPSILON}
)


def _appetites(random, cluster, metrics):
    """Events a day."""
    shape = metrics, cluster.max() + 1
    level, spread = random.lognormal(-1, 0.5, shape), random.uniform(0.4, 1.1, shape)
    return level[:, cluster] * random.lognormal(0, spread[:, cluster])


def _effect(appetite):
    """The lighter half loses a fifth."""
    return appetite * np.where(appetite < np.exp(-1), 0.8, 1)


def _units(random, experiments, clusters, sigma):
    """Half of the clusters are treated, so that 30 give each arm the 15 that a verdict needs."""
    mean, count = (20 if clusters < 1000 else 5), experiments * clusters
    sizes = np.ceil(mean * random.lognormal(-(sigma**2) / 2, sigma, count)).astype(int)
    cluster = np.arange(count).repeat(sizes)
    plan = random.random(len(cluster)) < random.beta(1, 2, count)[cluster]
    return pd.DataFrame(
        {
            "cluster": cluster,
            "experiment_no": cluster // clusters,
            "stratum": 0,
            "arm": cluster % 2,
            "block": cluster % clusters // 2 % BLOCKS,
            "group_name": np.where(plan, "paid", "free"),
        }
    )


def _totals(units, values, histories, day, clusters):
    """With `clusters` 0, they are not declared."""
    keys = [*ARM, "block", "group_name"]
    cells = units.groupby(keys)
    cell, parts = cells.ngroup().to_numpy(), []
    for metric, x, h in zip(METRICS, values, histories, strict=True):
        own, earlier = terms(x.astype(float), EPSILON), terms(h.astype(float), EPSILON)
        columns = [*own, *earlier, *(a * b for a, b in product(own[2:4], earlier[2:4]))]
        names = [*SUM_NAMES, *HISTORY_NAMES, *OWN_HISTORY]
        found = {name: np.bincount(cell, each) for name, each in zip(names, columns, strict=True)}
        parts.append(cells.size().reset_index()[keys].assign(metric=metric, **found))
    found = pd.concat(parts).assign(epsilon=EPSILON, attribute="plan")

    def by(*more):
        return found.groupby([*ARM, "metric", "epsilon", *more], as_index=False)[names].sum()

    sums, blocks = by(), by("block")
    for name, (a, b) in zip(OWN_HISTORY, product("xy", "xy"), strict=True):
        sums[name] -= sums[a] * sums[f"history_{b}"] / sums["n"]
    as_of, end = (START + timedelta(number - 1) for number in (day, DAYS))
    design = Design(
        experiment=Experiment(name="x", as_of=as_of, start=START, end=end, variants=["a", "b"]),
        strata=[stratum(0.5)],
        clusters=[ClusterCount(0, arm, clusters // 2, 0) for arm in (0, 1) if clusters],
    )
    groups = by("attribute", "group_name").assign(h=0.0, hh=0.0, xh=0.0)
    designs = [design] * (units["experiment_no"].max() + 1)
    totals = replace(Totals.of_sums(designs, sums, None), groups=groups)
    if not clusters:
        return totals
    return replace(
        totals,
        blocks=blocks.assign(**{f"calendar_{name}": blocks[name] for name in "nxy"}),
        group_blocks=found[[*keys, "metric", "attribute", "n", "x"]],
    )


def _rounds(random, experiments, clusters, sigma):
    at_once = max(1, min(experiments, UNITS_AT_ONCE // (clusters * 10)))
    for _ in range(experiments // at_once):
        units = _units(random, at_once, clusters, sigma)
        appetite = _appetites(random, units["cluster"].to_numpy(), len(METRICS))
        yield units, appetite, random.poisson(appetite * DAYS), at_once


def ever_queued(clusters, sigma, experiments=1000, declared=True, seed=0):
    """The share of A/A tests that any look queues."""
    random, queued, run = np.random.default_rng(seed), 0, 0
    for units, appetite, history, count in _rounds(random, experiments, clusters, sigma):
        values, found = 0, set()
        for day, days in zip(LOOKS, np.diff([0, *LOOKS]), strict=True):
            values = values + random.poisson(appetite * days)
            totals = _totals(units, values, history, day, clusters * declared)
            found |= set(findings(judged(totals, PROJECT))["experiment_no"])
        queued, run = queued + len(found), run + count
    return queued / run


@cache
def _truths():
    """By the prefix of each interval's columns."""
    random = np.random.default_rng(1)
    [everyone] = _appetites(random, np.arange(2_000_000), 1)
    values = (random.poisson(each * DAYS) for each in (everyone, _effect(everyone)))
    x, y = np.transpose([(each.mean(), (each ** (1 - EPSILON)).mean()) for each in values])
    index, equivalent = atkinson.index(x, y, EPSILON), atkinson.equivalent(y, EPSILON)
    return {
        "": index[1] - index[0],
        "lift_": x[1] / x[0] - 1,
        "net_lift_": equivalent[1] / equivalent[0] - 1,
    }


def coverage(clusters, sigma, experiments=1000, seed=0):
    """The shares of the final look's intervals that hold the truth: of delta, the lift, the net
    lift, and the lifts of groups if enough were audited to measure that."""
    random, found, truths = np.random.default_rng(seed), [], _truths()
    for units, appetite, history, _ in _rounds(random, experiments, clusters, sigma):
        values = random.poisson(np.where(units["arm"], _effect(appetite), appetite) * DAYS)
        results = judged(_totals(units, values, history, DAYS, clusters), PROJECT)
        found.append((results.impacts, results.groups.query("verdict != 'not_audited'")))
    impacts, groups = map(pd.concat, zip(*found, strict=True))
    shares = [holding(impacts, prefix, truth) for prefix, truth in truths.items()]
    return [*shares, holding(groups, "", truths["lift_"])] if len(groups) >= 500 else shares


def promises():
    covering = ["coverage: delta", "lift", "net lift", "a group's lift"]
    row("clusters", "sizes", "ever queued", "if undeclared", *covering)
    for clusters, (title, sigma) in product(CLUSTERS, SIZES.items()):
        queued = ever_queued(clusters, sigma)
        covered = coverage(clusters, sigma, experiments=4000 if clusters < 1000 else 1000)
        undeclared = ever_queued(clusters, sigma, experiments=200, declared=False)
        shares = [*(f"{share:.1%}" for share in covered), "too few audited"][: len(covering)]
        row(f"{clusters:,}", title, f"{queued:.1%}", f"{undeclared:.0%}", *shares)
        yield queued <= 0.05 and all(0.93 <= share <= 0.97 for share in covered)
