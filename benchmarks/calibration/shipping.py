"""How often the gate passes a harm, and how much power the days of `ineq plan` give."""

import numpy as np
import pandas as pd
from scipy.optimize import brentq

from benchmarks.calibration import counts
from benchmarks.calibration.audit import START
from benchmarks.calibration.counts import LIGHT, RATES, TERMS, VALUES, index, on_day, shares
from benchmarks.calibration.released import released_flags
from benchmarks.harness import row
from ineq_core.audit.plan import cut_short, needs
from ineq_core.config import Thresholds

TOLERANCE = Thresholds().tolerance
_DAILY, _REACH = RATES / 14, 0.3


def _harmed(distribution, delta, light=LIGHT):
    """The light units lose and the others gain, so that only the index can stop a pass."""

    def treated(change):
        return distribution(np.where(light, 1 - change, 1 + change / 4))

    return treated(
        brentq(lambda change: index(treated(change)) - index(treated(0)) - delta, 0, 0.9)
    )


def passes_at_tolerance(daily_units, days=28, experiments=1000, seed=0):
    """The shares that pass on any day, and that the released method's last look did not flag."""
    random, sums, passed = np.random.default_rng(seed), 0, False
    arms = shares(RATES), _harmed(lambda factors: shares(RATES * factors), TOLERANCE)
    for day in range(1, days + 1):
        sums += counts.draw(random, *arms, daily_units, experiments)
        impacts = counts.audit_counts(sums, on_day(day, days)).impacts
        passed |= impacts["gate"].eq("pass")
    return passed.mean(), 1 - len(released_flags(impacts, days, final=True)) / experiments


def _entering(days):
    """The chance that a unit of each rate enters on each day. Heavy ones enter first."""
    return -np.diff(np.exp(-_REACH * np.outer(_DAILY, np.arange(days + 1))))


def planned(site, days, metrics, random):
    """From one past experiment, simulated unit by unit."""
    rates = random.choice(_DAILY, site)
    entry = (random.exponential(1 / (_REACH * rates)) // 1).astype(int)
    rates, entry = rates[entry < days], entry[entry < days]
    arm = random.integers(2, size=len(entry))
    exposed = np.arange(days) >= entry[:, None]
    totals = random.poisson(rates[:, None] * exposed, (metrics, *exposed.shape)).cumsum(axis=2)
    windows = cut_short(on_day(days, days))
    sums = [
        [
            [TERMS[own[(arm == side) & (entry <= last), last]].sum(axis=0) for side in (0, 1)]
            for own in totals
        ]
        for last in (each.window.days - 1 for each in windows)
    ]
    enrolment = pd.DataFrame({"entry_day": pd.Timestamp(START) + pd.to_timedelta(entry, "D")})
    enrolment = enrolment.assign(experiment_no=len(windows) - 1, arm=arm, n=1)
    results = counts.audit_counts(np.array(sums), windows, rest=0)
    return needs(results, enrolment, TOLERANCE, Thresholds())[0]


def power_of_plan(site, past_days, metrics=8, experiments=1000, seed=0):
    """The days to detect the tolerance, and the power on them; then the same to pass the gate."""
    random = np.random.default_rng(seed)
    plan = planned(site, past_days, metrics, random)

    def audited(days, delta):
        entering = _entering(days)

        def distribution(factors):
            return shares(np.outer(_DAILY * factors, np.arange(days, 0, -1)), entering.ravel())

        units = round(site * entering.sum() / len(_DAILY))
        control = distribution(1)
        assert control @ VALUES**2 < 1000, "The totals outgrow VALUES."
        treatment = _harmed(distribution, delta, RATES.mean() > RATES) if delta else control
        sums = counts.draw(random, control, treatment, units, experiments, metrics)
        return counts.audit_counts(sums, on_day(days, days), rest=0).impacts.query("metric == 'm0'")

    detected = len(counts.flagged(audited(plan.days, TOLERANCE))) / experiments
    passed = audited(plan.whole_gate_days, 0)["gate"].eq("pass").mean()
    return plan.days, detected, plan.whole_gate_days, passed


def gate_and_plan():
    row("true delta = tolerance, 28 looks", "ever passes", "released: no_evidence")
    for daily_units in (400, 4000):
        ours, released = passes_at_tolerance(daily_units)
        row(f"{daily_units:,} units a day", f"{ours:.1%}", f"{released:.1%}")
        yield ours <= 0.05

    row("plan: site, past days", "days to detect", "power", "days to pass", "power")
    for seed, (site, past) in enumerate([(90_000, 28), (60_000, 28), (60_000, 14), (50_000, 14)]):
        days, detected, gate_days, passed = power_of_plan(site, past, seed=seed)
        row(f"{site:,}, {past}", f"{days}", f"{detected:.1%}", f"{gate_days}", f"{passed:.1%}")
        yield min(detected, passed) >= 0.75 and max(detected, passed) <= 0.88
