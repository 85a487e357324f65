"""Power and coverage on households' trips from The Complete Journey, resampled.

One of 8 metrics changes, in a finished experiment of 14 days with 28 of history and 30 groups.
"""

from functools import cache

import numpy as np
import pandas as pd
from scipy import stats

from benchmarks.calibration.audit import holding, stratum
from benchmarks.calibration.described import GROUP_TERMS, TERMS, audit_described, terms_with_history
from benchmarks.calibration.released import released_flags
from benchmarks.journey import daily

METRICS, DAYS, HISTORY_DAYS, EPSILON, KEPT, POWER = 8, 14, 28, 0.2, 0.8, 0.8
LIGHT, GROUP = "the lightest 40% lose a fifth", "one group of 5% loses a fifth"
_CELLS = np.arange(20)
_ATTRIBUTES = {"region": _CELLS, "device": _CELLS % 5, "tenure": _CELLS // 4}
_GROUPS = {
    (name, f"g{group}"): cells == group
    for name, cells in _ATTRIBUTES.items()
    for group in np.unique(cells)
}


@cache
def households():
    """Trips, history, light, share: every household in each of the year's fortnights.

    The light ones are those with the fewest trips on the year's other days.
    """
    trips, windows = daily("trips"), []
    for first in range(HISTORY_DAYS, trips.shape[1] - DAYS, DAYS):
        own = trips[:, first : first + DAYS].sum(axis=1)
        rank = pd.Series(trips.sum(axis=1) - own).rank(method="first", pct=True)
        history = trips[:, first - HISTORY_DAYS : first].sum(axis=1)
        windows.append(pd.DataFrame({"trips": own, "history": history, "light": rank <= 0.4}))
    return pd.concat(windows).value_counts(normalize=True).reset_index(name="share")


class _Units:
    """Units of a population. Each trip of those that are `losing` is kept by chance."""

    def __init__(self, population, losing):
        rows = population.assign(kept=np.where(losing, KEPT, 1.0))
        rows = rows.merge(pd.DataFrame({"left": range(rows["trips"].max() + 1)}), "cross")
        rows["share"] *= stats.binom.pmf(rows["left"], rows["trips"], rows["kept"])
        shares = rows[rows["share"] > 0].groupby(["left", "history"])["share"].sum()
        self.shares = shares.to_numpy() / shares.sum()
        self.terms = terms_with_history(*shares.index.to_frame().to_numpy(float).T, EPSILON).T
        self.mean = dict(zip(TERMS, self.shares @ self.terms, strict=True))

    def sums(self, random, units, size):
        return random.multinomial(units, self.shares, size) @ self.terms


def audit(effect, units, experiments, seed, population, released=False):
    """The site has as many units again."""
    random, each = np.random.default_rng(seed), units // (2 * len(_CELLS))
    untreated = _Units(population, False)
    cells = untreated.sums(random, each, (experiments, 2, len(_CELLS)))
    # An experiment's other metrics are the untreated trips of other experiments.
    cells = np.stack([np.roll(cells, metric, axis=0) for metric in range(METRICS)], 1)
    if effect == LIGHT:
        treated = _Units(population, population["light"])
        cells[:, 0, 1] = treated.sums(random, each, (experiments, len(_CELLS)))
    else:
        cells[:, 0, 1, 0] = _Units(population, True).sums(random, each, experiments)
    cells = np.moveaxis(cells, -1, 1)[:, :, :, None]
    sums = cells.sum(axis=-1)
    site = sums.sum(axis=(3, 4)) + untreated.sums(random, units, experiments)[..., None]
    look = sums, site, [stratum(0.5)], EPSILON, DAYS, DAYS
    if released:
        return audit_described(*look, adjust=False)
    groups = cells[:, GROUP_TERMS] @ np.transpose(list(_GROUPS.values()))
    return audit_described(*look, groups, list(_GROUPS))


def power(effect, units, population, released=False, experiments=1000, seed=0):
    """The released test's is counted whatever the size of its delta, which is in its favour."""
    results = audit(effect, units, experiments, seed, population, released)
    if released:
        found = released_flags(results.impacts, DAYS, final=True, any_size=True).query("delta > 0")
    elif effect == LIGHT:
        found = results.impacts.query("verdict == 'increase' or sitewide_verdict == 'increase'")
    else:
        found = results.groups.query("verdict == 'loss' and subject == 'region: g0'")
    return found["metric"].eq("m0").sum() / experiments


def units_needed(effect, released, guess, experiments):
    """Power's normal quantile is linear in the root of the units. Fitted around the answer."""
    for sizes, runs in (([0.5, 1.5], experiments // 4), ([0.8, 1, 1.2], experiments)):
        units = (guess * np.array(sizes)).astype(int)
        found = [power(effect, each, households(), released, runs, seed=each) for each in units]
        slope, offset = np.polyfit(np.sqrt(units), stats.norm.ppf(np.clip(found, 0.01, 0.99)), 1)
        guess = ((stats.norm.ppf(POWER) - offset) / slope) ** 2
    assert found[0] < POWER < found[-1], "The first guess was too far off."
    return guess


def adjusted_coverage(units, population, experiments=4000, seed=0):
    """The share of each kind of 95% interval that holds the truth, where the lightest lose."""
    results = audit(LIGHT, units, experiments, seed, population)
    impacts, groups = (rows.query("metric == 'm0'") for rows in (results.impacts, results.groups))
    control, treated = (_Units(population, each).mean for each in (False, population["light"]))

    def delta(treated_share):
        x, y = (control[name] + treated_share * (treated[name] - control[name]) for name in "xy")
        return control["y"] ** (1 / (1 - EPSILON)) / control["x"] - y ** (1 / (1 - EPSILON)) / x

    lift = treated["x"] / control["x"] - 1
    intervals = {
        "delta": (impacts, "", delta(1)),
        "site-wide": (impacts, "sitewide_", delta(0.5)),
        "lift": (impacts, "lift_", lift),
        "a group's lift": (groups.query("attribute == 'region'"), "", lift),
    }
    return {name: holding(*each) for name, each in intervals.items()}
