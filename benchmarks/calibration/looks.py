"""What the budget costs: one of 8 count metrics gets less equal. No history, no attributes."""

import numpy as np
from scipy import stats

from benchmarks.calibration import counts
from benchmarks.calibration.counts import LIGHT, RATES, TERMS, flagged, on_day, shares
from benchmarks.calibration.released import released_flags
from benchmarks.harness import row

METRICS = 8
_CONTROL = shares(RATES)
EFFECTS = {
    "the lightest 40% lose a fifth": shares(RATES * np.where(LIGHT, 0.8, 1)),
    "the heaviest 60% gain a fifth": shares(RATES * np.where(LIGHT, 1, 1.2)),
}
# The site's other units, for each of the experiment's.
SITES = {
    "the whole site": 0 * _CONTROL,
    "a tenth of it": 9 * _CONTROL,
    "its active half": shares(RATES / 10),
    "its active tenth": 9 * shares(RATES / 10),
}
_EFFECT, _SITE = next(iter(EFFECTS)), next(iter(SITES))


def power(units, day=14, final=True, effect=_EFFECT, site=_SITE, experiments=1000, seed=0):
    """Of this one look: ineq's, and the released method's on the same data."""
    random = np.random.default_rng([seed, units])
    sums = counts.draw(random, _CONTROL, EFFECTS[effect], units, experiments, METRICS)
    look = on_day(day, day if final else None)
    impacts = counts.audit_counts(sums, look, rest=units * SITES[site] @ TERMS).impacts
    found = flagged(impacts), released_flags(impacts, day, final)
    return np.array([each["metric"].eq("m0").sum() / experiments for each in found])


def units_needed(day, final, experiments=1000):
    """For 80% power, by both methods. Its normal quantile is linear in the root of the units."""
    sizes = np.array([25, 35, 50, 75, 115]) * 1000
    found = np.array([power(int(units), day, final, experiments=experiments) for units in sizes])
    needed = []
    for own in found.T:
        quantiles = stats.norm.ppf(own.clip(0.001, 0.999))
        weights = stats.norm.pdf(quantiles) ** 2
        slope, offset = np.polyfit(np.sqrt(sizes), quantiles, 1, w=weights)
        needed.append(((stats.norm.ppf(0.8) - offset) / slope) ** 2)
    return np.array(needed)


def budget():
    final = units_needed(14, True)
    row("units for 80% power", "ineq", "released")
    row("final look", *(f"{units:,.0f}" for units in final))
    for day, most in ((14, 1.4), (180, 2)):
        times = units_needed(day, False) / final
        row(f"open-ended, day {day}", *(f"{each:.2f} times" for each in times))
        yield times[0] <= most

    row("power at the final look", "experiment", "ineq", "released")
    for effect in EFFECTS:
        for site in SITES:
            ours, released = power(30_000, effect=effect, site=site, experiments=4000)
            row(effect, site, f"{ours:.1%}", f"{released:.1%}")
            yield ours >= released
    # Two tests that are so far apart need more than the final look has, to match the released one.
    effect, site = list(EFFECTS)[-1], list(SITES)[-1]
    found = power(3000, effect=effect, site=site, experiments=4000)
    row(effect, f"{site}, 3,000 units", *(f"{each:.1%}" for each in found))
