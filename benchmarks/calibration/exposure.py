"""Experiments that enrol users as they arrive, so that heavy users enter first."""

from datetime import timedelta
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from benchmarks.calibration.audit import DAYS, START, holding, judged, stratum, terms
from ineq_core.audit.experiment import ALL, Experiment, Weight
from ineq_core.audit.impacts import estimate
from ineq_core.audit.strata import Design
from ineq_core.audit.totals import CALENDAR_NAMES, Totals
from ineq_core.config import parse_project
from ineq_core.stats.sums import CROSS_NAMES, SUM_NAMES
from ineq_core.warehouse.aggregate import aggregate
from ineq_core.warehouse.duckdb import DuckDBEngine
from ineq_core.warehouse.entries import enter
from ineq_core.warehouse.sources import Sources

EPSILON, REACHING = 0.2, 0.1
# What multiplies a treated unit's visits from its entry on, given its daily rate.
EFFECTS = {
    "Everyone +30%": lambda rate: 1.3,
    "Light users -20%": lambda rate: np.where(rate < 0.5, 0.8, 1),
    "Heavy users +20%": lambda rate: np.where(rate > 1, 1.2, 1),
}
_END = START + timedelta(DAYS - 1)
_EXPERIMENT = Experiment(
    name="simulated",
    as_of=_END,
    start=START,
    end=_END,
    variants=["control", "treatment"],
    weights=[Weight(None, None, arm, 1) for arm in (0, 1)],
)
_METRIC = {"source": "activity", "value": "visits"}


class Site(NamedTuple):
    """A unit enters on the day of its first visit that reaches the feature: DAYS, if none does."""

    rate: np.ndarray
    entry: np.ndarray
    before: np.ndarray
    after: np.ndarray

    @classmethod
    def draw(cls, units, random):
        rate = random.gamma(0.8, 0.8, units) + 1e-9
        first_reach = np.minimum(random.exponential(1 / (REACHING * rate)), DAYS)
        entry, other = np.floor(first_reach), (1 - REACHING) * rate
        later = other * (DAYS - entry) + REACHING * rate * (DAYS - first_reach)
        after = (entry < DAYS) + random.poisson(later)
        return cls(rate, entry.astype(int), random.poisson(other * entry) * 1.0, after * 1.0)

    def truth(self, effect):
        """The change among those who enter, and on the site, once they have it on all days."""
        usual, entered = self.before + self.after, self.entry < DAYS
        treated = usual * np.where(entered, effect(self.rate), 1)
        return _index(treated[entered]) - _index(usual[entered]), _index(treated) - _index(usual)


def _index(x):
    return 1 - np.mean(x ** (1 - EPSILON)) ** (1 / (1 - EPSILON)) / x.mean()


def audited(site, effect, random, window="exposure"):
    """The impact of a 50/50 experiment on this site, through the product's SQL."""
    ids, entered = np.arange(len(site.rate)), site.entry < DAYS
    treated = entered & (random.random(len(ids)) < 0.5)
    entry_day = np.datetime64(START) + site.entry
    after = site.after * np.where(treated, effect(site.rate), 1)
    assignments = {
        "experiment": pa.repeat(_EXPERIMENT.name, len(ids)),
        "unit_id": ids,
        "variant": pa.array(_EXPERIMENT.variants).take(treated * 1),
        "assigned_at": entry_day,
    }
    activity = {
        "unit_id": np.r_[ids, ids],
        "day": np.r_[np.full(len(ids), np.datetime64(START)), entry_day],
        "visits": np.r_[site.before, after],
    }
    tables = {
        "assignments": pa.table(assignments).filter(entered),
        "activity": pa.table(activity),
        "units": pa.table({"unit_id": ids}),
    }
    project = parse_project({"metrics": {"visits": _METRIC}, "window": window})
    with DuckDBEngine(project, tables) as engine:
        designs, entries = enter(engine, Sources(engine, catalogue=False), [_EXPERIMENT])
        return judged(aggregate(entries, designs), project).impacts.iloc[0]


def flagged_within(window, runs=200, units=40_000, seed=0):
    """The share of runs in which an even gain is flagged, and their mean lift."""
    random = np.random.default_rng(seed)
    rows = pd.DataFrame(
        audited(Site.draw(units, random), EFFECTS["Everyone +30%"], random, window)
        for _ in range(runs)
    )
    return rows["verdict"].ne("no_evidence").mean(), rows["lift"].mean()


def accuracy(effect, runs=10, units=400_000, seed=0):
    """The mean change within and site-wide (columns): truly, by the calendar, and from exposure."""
    random, found = np.random.default_rng(seed), []
    for _ in range(runs):
        site = Site.draw(units, random)
        rows = (audited(site, EFFECTS[effect], random, rule) for rule in ("calendar", "exposure"))
        found.append([site.truth(EFFECTS[effect]), *((r.delta, r.sitewide_delta) for r in rows)])
    return np.mean(found, axis=0)


def coverage(effect, traffic, runs=2000, units=30_000, seed=0):
    """The share of site-wide intervals that hold the formula's large-sample value, and that value
    over a rollout's. Heavy users are a segment with a split of its own."""
    random = np.random.default_rng(seed)
    strata, arms, sites, rollouts = [stratum(0.5, "light"), stratum(0.2, "heavy")], [], [], []
    for number in range(runs):
        site = Site.draw(units, random)
        heavy = site.rate > 1
        enrolled = (site.entry < DAYS) & (random.random(units) < traffic)
        treated = enrolled & (random.random(units) < np.where(heavy, 0.2, 0.5))
        own = site.after * np.where(treated, EFFECTS[effect](site.rate), 1)
        both = np.concatenate([terms(own, EPSILON), terms(site.before + own, EPSILON)])
        products = [both[a] * both[b] for a, b in product((2, 3), (9, 10))]
        for place, arm in np.ndindex(2, 2):
            members = enrolled & (heavy == place) & (treated == arm)
            arms.append([number, place, arm, *(np.r_[both, products] @ members)])
        sites.append([number, *both[7:].sum(axis=1)])
        rollouts.append(site.truth(EFFECTS[effect])[1])
    keys = ["experiment_no", "stratum", "arm"]
    arms = pd.DataFrame(arms, columns=[*keys, *SUM_NAMES, *CALENDAR_NAMES, *CROSS_NAMES])
    sites = pd.DataFrame(sites, columns=[keys[0], *SUM_NAMES])
    design = Design(experiment=_EXPERIMENT.model_copy(update={"traffic": traffic}), strata=strata)

    found = _sitewide(design, arms, sites)
    # All runs as one experiment, whose own error is negligible.
    [limit] = _sitewide(
        design,
        arms.assign(experiment_no=0).groupby(keys, as_index=False).sum(),
        sites.assign(experiment_no=0).groupby(keys[0], as_index=False).sum(),
    )["sitewide_delta"]
    return holding(found, "sitewide_", limit), limit / np.mean(rollouts)


def _sitewide(design, arms, sites):
    centred = {
        name: arms[name] - arms[own] * arms[f"calendar_{other}"] / arms["n"]
        for name, (own, other) in zip(CROSS_NAMES, product("xy", "xy"), strict=True)
    }
    series = {"metric": "visits", "epsilon": EPSILON}
    totals = Totals.of_sums(
        [design] * len(sites), arms.assign(**series, **centred), sites.assign(**series)
    )
    impacts = estimate(totals, parse_project({"metrics": {"visits": _METRIC}}))
    return impacts[impacts["segment"] == ALL]
