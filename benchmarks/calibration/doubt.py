"""How often healthy data is put in doubt, and how often bots flag an A/A test."""

from datetime import date, timedelta
from itertools import product

import numpy as np
import pandas as pd

from benchmarks import journey
from benchmarks.harness import row
from ineq_core.audit.checks import compare_to_rules, run_checks
from ineq_core.audit.coverage import DAYS
from ineq_core.audit.experiment import Experiment, Weight, Window
from ineq_core.audit.impacts import estimate
from ineq_core.audit.strata import Design, Label
from ineq_core.audit.totals import Totals
from ineq_core.audit.verdicts import judge
from ineq_core.config import parse_project
from ineq_core.stats import volume
from ineq_core.stats.sums import PowerSums

END = date(2026, 3, 14)


def _project(*metrics):
    return parse_project({"metrics": {name: {"source": name, "value": "1"} for name in metrics}})


def _design(days, end, shares=(1, 1)):
    weights = [Weight(None, None, arm, share) for arm, share in enumerate(shares)]
    start = end - timedelta(days - 1)
    experiment = Experiment(
        name="e", as_of=end, start=start, end=end, variants=["a", "b"], weights=weights
    )
    return Design.of(experiment, [Label(0, name, "", 1, 1) for name in "ab"])


def _sums(number, metric, arms):
    return [
        {"experiment_no": number, "metric": metric, "epsilon": 0.2, "stratum": 0, "arm": arm}
        | vars(PowerSums.of(values, 0.2))
        | {"largest": values.max()}
        for arm, values in enumerate(arms)
    ]


def _in_doubt(design, sources, listed):
    """`sources` has each metric's rows as a table of units by day, which ends with the design."""
    experiment, sums, days, ids = design.experiment, [], [], []
    for metric, rows in sources.items():
        totals = rows[:, -experiment.window.days :].sum(axis=1)
        sums += _sums(0, metric, (totals[::2], totals[1::2]))
        active = totals > 0
        ids.append([len(active), active.sum(), (~listed).sum(), (active & ~listed).sum()])
        dates = Window(experiment.as_of - timedelta(rows.shape[1] - 1), experiment.as_of).dates
        copies = (rows > 0, rows > 1, (rows > 0) & (rows % 2 == 0), (rows > 0) & (rows % 3 == 0))
        logged, again = rows.sum(axis=0), np.zeros(len(dates), bool)
        if logged.any():
            again[logged > 0] = volume.loaded_again(*(c.sum(axis=0)[logged > 0] for c in copies))
        days += [(metric, d, n, n, a) for d, n, a in zip(dates, logged, again, strict=True) if n]
    found = Totals.of_sums([design], pd.DataFrame(sums), None)
    enrolled, active, unlisted, unlisted_active = np.transpose(ids)
    series = found.series.assign(
        listed=listed.sum(),
        enrolled=enrolled,
        enrolled_active=active,
        active_ids=active,
        unlisted=unlisted,
        unlisted_active=unlisted_active,
        unlisted_active_ids=unlisted_active,
    )
    totals = Totals(
        [design], found.units, found.sums, series, days=pd.DataFrame(days, columns=DAYS)
    )
    checks = run_checks(totals, _project(*sources), compare_to_rules)
    # A source with no row in the window has no verdict to doubt, which is the right answer.
    return checks["severity"][checks["check_name"] != "empty_sources"].eq("source").any()


def healthy_nights(nights=500, units=2000, seed=0):
    """The share with anything in doubt. Each has four sources, from 1 to 2,000 rows a day."""
    random, doubted = np.random.default_rng(seed), 0
    for _ in range(nights):
        window, end = int(random.choice([7, 14, 28])), END + timedelta(int(random.integers(7)))
        span = window + int(random.choice([0, 28, 28]))
        weekday = (end.weekday() - np.arange(span)[::-1]) % 7
        level = np.where(weekday >= 5, random.choice([0.1, 0.5, 1, 1.5]), 1)
        level = level * np.exp(random.uniform(-0.01, 0.04) * np.arange(-span, 0))
        level *= random.lognormal(0, random.choice([0.02, 0.1, 0.2]), span)
        sale = random.integers(span)
        level[sale : sale + random.integers(1, 5)] *= random.choice([2, 3])
        rates = random.gamma(0.8, 1.25, (units, 1)) / units
        sources = {f"m{n}": random.poisson(n * rates * level) for n in (1, 3, 50, 2000)}
        doubted += _in_doubt(_design(window, end), sources, random.random(units) >= 0.02)
    return doubted / nights


def journey_windows(trips):
    """The share of 14-day windows in doubt. `trips` is a table of households by day of 2017."""
    everyone, ends = np.ones(len(trips), bool), range(14, trips.shape[1] + 1)
    return np.mean(
        [
            _in_doubt(
                _design(14, date(2016, 12, 31) + timedelta(end)),
                {"trips": trips[:, max(end - 42, 0) : end]},
                everyone,
            )
            for end in ends
        ]
    )


def flagged_with_bots(bots, size, shares=(1, 1), experiments=1000, units=4000, seed=0):
    """The share of A/A tests flagged, when each bot holds `size` times everyone else's total."""
    random, project, sums = np.random.default_rng(seed), _project("m"), []
    for number in range(experiments):
        values = random.negative_binomial(1, 0.15, units).astype(float)
        values[:bots] = size * values.sum()
        treated = random.random(units) < shares[1] / sum(shares)
        sums += _sums(number, "m", (values[~treated], values[treated]))
    designs = [_design(14, END, shares)] * experiments
    totals = Totals.of_sums(designs, pd.DataFrame(sums), None)
    checks = run_checks(totals, project, compare_to_rules)
    impacts = judge(designs, checks, estimate(totals, project), project.thresholds).impacts
    return impacts["verdict"].isin(("increase", "decrease")).mean()


def bad_data():
    nights, windows = healthy_nights(), journey_windows(journey.daily("trips"))
    row("in doubt", f"healthy nights {nights:.1%}", f"The Complete Journey {windows:.1%}")
    yield nights <= 0.02 and windows <= 0.05
    row("A/A flagged", "1 bot", "2 bots", "3 bots")
    for size, shares in product((3, 0.3, 0.1, 0.03), ((1, 1), (9, 1))):
        rates = [flagged_with_bots(bots, size, shares) for bots in (1, 2, 3)]
        row(f"{size:g} times the rest, {shares}", *(f"{rate:.1%}" for rate in rates))
        yield max(rates) <= 0.05
