"""Seeded warehouses to time, written as Parquet and loaded into Postgres from there."""

from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

FIRST_DAY = date(2026, 1, 1)
DAY_MICROSECONDS = 86_400_000_000


@dataclass(frozen=True)
class Workload:
    units: int = 1_000_000
    experiments: int = 40
    enrolled: float = 0.4
    """The share of all units in each experiment."""
    metrics: int = 8
    days: int = 28
    windows: int = 1
    arms: int = 2
    segments: int = 3
    stratified_every: int = 10
    """Of this many experiments, one has segments and one has a ramp."""
    rows_per_unit: int = 6
    text_ids: bool = False
    attributes: int = 1
    clusters: bool = False
    """Of ten units each, randomised together."""
    sellers: int = 0
    """If any, a further metric is measured over them."""
    one_day: bool = False
    """Everyone enters on the first day."""
    seed: int = 0
    backfill: bool = False
    """Two-week experiments spread over all the days, in place of ones that end together."""

    @property
    def last_day(self) -> date:
        return FIRST_DAY + timedelta(self.days - 1)

    @property
    def metric_names(self) -> list[str]:
        return [f"{'amount' if number % 2 else 'count'}_{number}" for number in range(self.metrics)]

    @property
    def attribute_names(self) -> list[str]:
        return ["country", *(f"trait_{number}" for number in range(1, self.attributes))]

    @property
    def settings(self) -> dict:
        metrics = {name: {"source": "activity", "value": name} for name in self.metric_names}
        if self.sellers:
            metrics["sales"] = metrics["amount_1"] | {"measured_over": "seller_id"}
        return {"metrics": metrics, "attributes": self.attribute_names}

    def window(self, experiment: int) -> tuple[int, int]:
        """The first day and the number of days."""
        position = experiment % self.windows
        if self.backfill:
            return position * (self.days - 14) // (self.windows - 1), 14
        first = position * 20 // self.windows
        return first, self.days - first

    def write(self, folder: Path) -> None:
        for name, table in self.tables(np.random.default_rng(self.seed)).items():
            pq.write_table(table, folder / f"{name}.parquet", row_group_size=250_000)

    def tables(self, random: np.random.Generator) -> dict[str, pa.Table]:
        return _tables(self, random)


WORKLOADS = {
    "million": Workload(),
    "ten-windows": Workload(units=50_000, windows=10),
    "event-level": Workload(units=50_000, rows_per_unit=100),
    "five-attributes": Workload(units=50_000, attributes=5),
    "clusters": Workload(units=50_000, clusters=True),
    "measured-over": Workload(units=50_000, sellers=5_000),
    "small-experiments": Workload(
        units=100_000, experiments=2_000, enrolled=0.01, metrics=30, windows=10
    ),
    "text-ids": Workload(units=200_000, text_ids=True),
    "arms-and-strata": Workload(units=200_000, arms=8, segments=12, stratified_every=1),
    "year-backfill": Workload(
        units=100_000,
        experiments=150,
        enrolled=0.2,
        days=365,
        windows=50,
        rows_per_unit=40,
        backfill=True,
    ),
    "small": Workload(units=10_000, experiments=5),
}


def _tables(workload: Workload, random: np.random.Generator) -> dict[str, pa.Table]:
    ids = pa.array(random.permutation(workload.units) + 1)
    if workload.text_ids:
        ids = pa.array([f"user-{number:016x}" for number in random.integers(2**62, size=len(ids))])
    experiments, variants, assignments = zip(
        *(_experiment(workload, number, ids, random) for number in range(workload.experiments)),
        strict=True,
    )
    log = pa.concat_tables(assignments)
    return {
        "experiments": pa.Table.from_pylist(experiments),
        "variants": pa.Table.from_pylist([row for rows in variants for row in rows]),
        # A log grows by time, so no experiment's or unit's rows lie together.
        "assignments": log.take(pc.sort_indices(log["assigned_at"])),
        "activity": _activity(workload, ids, random),
        "units": units_of(workload, ids, random),
    }


def units_of(workload: Workload, ids: pa.Array, random: np.random.Generator) -> pa.Table:
    values = pa.array(["BR", "DE", "IN", "JP", "US"])
    columns = {n: values.take(random.integers(5, size=len(ids))) for n in workload.attribute_names}
    return pa.table({"unit_id": ids, **columns})


def _activity(workload: Workload, ids: pa.Array, random: np.random.Generator) -> pa.Table:
    appetite = random.lognormal(0, 1, len(ids))
    rows = random.poisson(workload.rows_per_unit * appetite / appetite.mean())
    unit = random.permutation(np.repeat(np.arange(len(ids)), rows))
    day = np.sort(random.integers(workload.days, size=len(unit)))
    columns = {"unit_id": ids.take(unit), "day": np.datetime64(FIRST_DAY) + day}
    for number, name in enumerate(workload.metric_names):
        counts = random.poisson(2 / (1 + number % 8), len(unit)).astype(np.int32)
        columns[name] = counts * random.lognormal(0, 1, len(unit)) if number % 2 else counts
    if workload.sellers:
        columns["seller_id"] = (workload.sellers * random.random(len(unit)) ** 2).astype(np.int64)
    return pa.table(columns)


def _experiment(
    workload: Workload, number: int, ids: pa.Array, random: np.random.Generator
) -> tuple[dict, list[dict], pa.Table]:
    """An A/A test whose log repeats an eighth of its units, and has a few crossovers."""
    name = f"experiment_{number:04}"
    first, days = workload.window(number)
    start = FIRST_DAY + timedelta(first)
    segmented = number % workload.stratified_every == 0
    ramped = (number + 1) % workload.stratified_every == 0
    if workload.clusters:
        segmented = ramped = False
    ramped &= not workload.one_day
    arms = ["control", *(f"treatment_{arm}" for arm in range(1, workload.arms))]
    even, early = np.ones(len(arms)), np.array([4.0] + [1.0] * (len(arms) - 1))
    phases = {start: early, start + timedelta(days // 2): even} if ramped else {start: even}

    size = int(workload.enrolled * len(ids))
    unit = random.choice(len(ids), size, replace=False)
    moment = random.random(size) * (1 if workload.one_day else days)
    arm = random.integers(len(arms), size=size)
    if workload.clusters:
        arm = random.integers(len(arms), size=len(ids))[unit // 10]
    if ramped:
        before = moment < days // 2
        arm[before] = random.choice(len(arms), before.sum(), p=early / early.sum())
    again = random.integers(size, size=size // 8)
    # The plain plan cannot tell a move from a crossover, so ramps have neither.
    crossed = random.random(len(again)) < (0 if ramped or workload.clusters else 0.01)
    unit = np.r_[unit, unit[again]]
    arm = np.r_[arm, (arm[again] + crossed) % len(arms)]
    moment = np.r_[moment, random.uniform(moment[again], days)]
    segments = [f"segment_{n}" if segmented else None for n in range(workload.segments)]
    assigned_at = np.datetime64(start, "us") + (moment * DAY_MICROSECONDS).astype(np.int64)
    return (
        {
            "experiment": name,
            "owner": "owner@example.com",
            "start_date": start,
            "end_date": start + timedelta(days - 1),
            "control": arms[0],
        },
        [
            {"experiment": name, "variant": variant, "weight": weight, "valid_from": since}
            for since, weights in phases.items()
            for variant, weight in zip(arms, weights, strict=True)
        ],
        pa.table(
            {
                "experiment": pa.repeat(name, len(unit)),
                "unit_id": ids.take(unit),
                "variant": pa.array(arms).take(arm),
                "assigned_at": pa.array(assigned_at, pa.timestamp("us", "UTC")),
                "segment": pa.array(segments, pa.string()).take(unit % workload.segments),
            }
            | ({"cluster_id": unit // 10} if workload.clusters else {})
        ),
    )
