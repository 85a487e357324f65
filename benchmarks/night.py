"""A company's night: experiments that began on many days, and a log of every day's exposures."""

from dataclasses import dataclass
from datetime import timedelta

import numpy as np
import pyarrow as pa

from benchmarks.workloads import DAY_MICROSECONDS, FIRST_DAY, Workload, units_of

VARIANTS = pa.array(["control", "treatment"])
EFFECTS = 3


@dataclass(frozen=True)
class Night(Workload):
    units: int = 300_000
    experiments: int = 60
    finished: int = 90
    metrics: int = 10
    days: int = 90
    windows: int = 25

    def tables(self, random: np.random.Generator) -> dict[str, pa.Table]:
        ids = pa.array(random.permutation(self.units) + 1)
        chance, appetite = random.beta(0.9, 3.2, self.units), random.lognormal(0, 0.7, self.units)
        first, last = self._days(random)
        names = pa.array([f"experiment_{number:04}" for number in range(len(first))])
        # From 2% to 80%. The running ones reach more, which makes 3.4 million entries.
        skew = np.where(np.arange(len(first)) < self.experiments, 0.7, 1.33)
        reach = 0.02 * 40 ** (random.random(len(first)) ** skew)
        # -1 for a unit that an experiment does not reach.
        shape = len(first), self.units
        arms = np.where(random.random(shape) < reach[:, None], random.integers(2, size=shape), -1)

        harmful = np.argsort(abs(reach[: self.experiments] - 0.3))[:EFFECTS]

        log, facts = [], []
        for day in range(self.days):
            active = random.permutation(np.flatnonzero(random.random(self.units) < chance))
            rate = appetite[active]
            for number in harmful[first[harmful] <= day]:
                rate = rate * np.where((arms[number][active] == 1) & (chance[active] < 0.2), 0.6, 1)
            facts.append(self._facts(ids.take(active), day, rate, appetite[active], random))
            running = np.flatnonzero((first <= day) & (day <= last))
            seen = arms[running][:, active].T
            visit, experiment = np.nonzero(seen >= 0)
            moment = ((day + visit / len(active)) * DAY_MICROSECONDS).astype(np.int64)
            exposures = {
                "experiment": names.take(running[experiment]),
                "unit_id": ids.take(active[visit]),
                "variant": VARIANTS.take(seen[visit, experiment]),
                "assigned_at": pa.array(
                    np.datetime64(FIRST_DAY, "us") + moment, pa.timestamp("us", "UTC")
                ),
            }
            log.append(pa.table(exposures))

        experiments = {
            "experiment": names,
            "owner": pa.repeat("owner@example.com", len(names)),
            "start_date": [FIRST_DAY + timedelta(int(day)) for day in first],
            "end_date": [FIRST_DAY + timedelta(int(day)) for day in last],
            "control": pa.repeat("control", len(names)),
        }
        variants = [
            {"experiment": name, "variant": variant, "weight": 1}
            for name in names.to_pylist()
            for variant in VARIANTS.to_pylist()
        ]
        return {
            "experiments": pa.table(experiments),
            "variants": pa.Table.from_pylist(variants),
            "assignments": pa.concat_tables(log),
            "activity": pa.concat_tables(facts),
            "units": units_of(self, ids, random),
        }

    def _days(self, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """The first and last day of each experiment. The running ones come first."""
        starts = random.choice(
            np.arange(self.days // 2, self.days - 3), self.windows, replace=False
        )
        first = starts[np.arange(self.experiments) % self.windows]
        length = random.integers(14, 33, self.finished)
        ended = random.integers(length, self.days - 4)
        return np.r_[first, ended - length + 1], np.r_[np.full(len(first), self.days + 13), ended]

    def _facts(self, ids, day, rate, usual_rate, random) -> pa.Table:
        """The effects are on the first metric."""
        columns = {"unit_id": ids, "day": pa.repeat(FIRST_DAY + timedelta(day), len(ids))}
        for number, name in enumerate(self.metric_names):
            counts = random.poisson(2 * (usual_rate if number else rate) / (1 + number % 8))
            amounts = counts * random.lognormal(0, 1, len(ids))
            columns[name] = amounts if number % 2 else counts.astype(np.int32)
        return pa.table(columns)
