"""Which changes of one count are mailed at the final look."""

import numpy as np
from scipy import stats

from benchmarks.calibration import counts
from benchmarks.calibration.counts import RATES, VALUES, flagged, on_day, shares
from benchmarks.calibration.households import KEPT, households
from benchmarks.calibration.released import released_flags
from benchmarks.harness import row


def mailed(control, treatment, units, experiments=1000, seed=0):
    """The shares of runs that are flagged, mailed, and mailed by the released method."""
    sums = counts.draw(np.random.default_rng(seed), control, treatment, units, experiments)
    impacts = counts.audit_counts(sums, on_day(14, 14), rest=0).impacts
    flags, released = flagged(impacts), released_flags(impacts, 14, final=True)
    return np.array([len(flags), (~flags["quiet"]).sum(), len(released)]) / experiments


def light_households():
    """The shares of each number of trips, without and with the lightest 40% losing a fifth."""
    rows = households()
    return [
        stats.binom.pmf(VALUES[:, None], rows["trips"], np.where(rows["light"], kept, 1.0))
        @ rows["share"].to_numpy()
        for kept in (1.0, KEPT)
    ]


def follows_mean():
    row("one count, final look", "units", "flagged", "mailed", "released: mailed")
    for factor in (0.9, 1.1):
        for units in (20_000, 200_000, 2_000_000):
            found = mailed(shares(RATES), shares(RATES * factor), units)
            row(f"every rate {factor - 1:+.0%}", f"{units:,}", *(f"{each:.1%}" for each in found))
            yield found[1] <= 0.1
    for units in (15_000, 30_000, 60_000):
        found = mailed(*light_households(), units)
        row("light households lose a fifth", f"{units:,}", *(f"{each:.1%}" for each in found))
        yield found[1] >= 0.9 * found[0]
