"""Random projects, and a replay of their logs one unit at a time, sharing no code with the plan."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import timedelta

import numpy as np

from tests.company import day, noon

LAST_DAY, UNITS = 30, 360
ARMS = ["control", "a", "b"]


@dataclass
class Run:
    """Days are numbers. A row of `log` is unit, day, second, variant, segment."""

    name: str
    start: int
    end: int
    arms: list
    ramps: list
    assigned_from: int
    traffic: float
    first_start: int
    log: list = field(default_factory=list)

    def entries(self):
        """Each analysed unit's stratum, arm and first day of assignment."""
        rows = defaultdict(list)
        for unit, *row in sorted(self.log, key=lambda row: row[1:3]):
            if self.assigned_from <= row[0] <= self.end:
                rows[unit].append(row)
        found = {}
        for unit, own in rows.items():
            if running := [row for row in own if row[0] >= self.start]:
                own = [row for row in own if row[0] >= self.start or row[2] == running[0][2]]
            on, _, variant, segment = own[0]
            switches = [row[0] for row in own if row[2] != variant]
            if min(switches, default=np.inf) >= min(self.ramps, default=np.inf):
                phase = sum(ramp <= on for ramp in self.ramps)
                found[unit] = (segment, phase), self.arms.index(variant), on
        return found


def random_project(company, seed, experiments=8):
    """Returns each unit's value on each day, the units in `units`, and the runs."""
    random = np.random.default_rng(seed)
    days = range(-20, LAST_DAY + 3)
    appetite = random.gamma(1, 1, (UNITS + 40, 1))
    active = random.random((len(appetite), len(days))) < 0.35
    amounts = active * (0.5 + appetite * random.lognormal(0, 0.5, active.shape))
    unit, position = np.nonzero(amounts)
    # Two rows for each active day, as a table of events has.
    for part in (0.25, 0.75):
        company.add(
            "activity",
            unit_id=unit.tolist(),
            day=[day(days[n]) for n in position],
            sessions=part * amounts[unit, position],
        )
    listed = list(range(20, len(appetite)))
    company.add("units", unit_id=listed)

    runs = []
    for number in range(experiments):
        start, end = int(random.integers(8, 18)), LAST_DAY - int(random.integers(3))
        restarted = number % 4 == 1
        declared = number % 4 == 2
        run = Run(
            f"e{number}",
            start,
            end,
            ARMS[: random.integers(2, 4)],
            sorted(random.choice(range(start + 1, start + 6), random.integers(3), False).tolist()),
            start - (12 if declared else 3 if restarted else 7),
            random.choice([1, 0.8]),
            -5 if restarted else start,
        )
        shared = {"traffic": run.traffic, "assigned_from": None}
        company.experiment(
            run.name,
            dict.fromkeys(run.arms, 1),
            start_date=day(start),
            end_date=day(end),
            **shared | {"assigned_from": day(run.assigned_from) if declared else None},
        )
        if restarted:
            company.experiment(run.name, {}, start_date=day(-5), end_date=day(start - 4), **shared)
        for n, ramp in enumerate(run.ramps):
            company.weights(run.name, {"a": 1.01 + n / 100}, valid_from=day(ramp))
        _fill_log(company, run, random, segments=["x", "y"] if number % 3 == 0 else [None])
        runs.append(run)
    return dict(zip(days, amounts.T, strict=True)), listed, runs


def _fill_log(company, run, random, segments):
    """Entry days have nothing to do with active days. Some rows are early, late or disagree."""
    rows = 500
    unit = random.integers(UNITS * 3 // 4, size=rows)
    on = np.minimum(run.start - 1 + random.geometric(0.2, rows), run.end + 2)
    on = np.where(random.random(rows) < 0.12, run.start - random.integers(1, 15, rows), on)
    arm, segment = (
        (random.integers(len(names), size=UNITS)[unit] + (random.random(rows) < 0.04)) % len(names)
        for names in (run.arms, segments)
    )
    run.log = [
        (int(unit[n]), int(on[n]), n, run.arms[arm[n]], segments[segment[n]]) for n in range(rows)
    ]
    for unit_id, number, second, variant, name in run.log:
        company.add(
            "assignments",
            experiment=run.name,
            unit_id=unit_id,
            variant=variant.upper() if second % 9 == 0 else variant,
            segment=name,
            assigned_at=noon(number) + timedelta(seconds=second),
        )
