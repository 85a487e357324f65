"""The plan's first table: one row for each experiment and enrolled unit."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import pandas as pd
import pyarrow as pa

from ineq_core.audit.clusters import ClusterEnrolment, with_clusters
from ineq_core.audit.enrolment import ENROLMENT, with_enrolment
from ineq_core.audit.experiment import Experiment
from ineq_core.audit.strata import MAX_LABELS, Design, Label
from ineq_core.warehouse.campaigns import with_audiences
from ineq_core.warehouse.clusters import in_clusters
from ineq_core.warehouse.engine import BadData, Engine
from ineq_core.warehouse.kept import Kept
from ineq_core.warehouse.sightings import Sightings, read_log
from ineq_core.warehouse.sources import Sources
from ineq_core.warehouse.templates import Sql, union

_SLOTS = pa.schema(
    dict.fromkeys(["experiment_no", "phase", "stratum", "arm"], pa.int32())
    | {"variant": pa.string(), "segment": pa.string(), "start_date": pa.date32()}
)


_COMBINED = {"n": "sum", "moved": "sum", "overridden": "sum", "assigned_day": "min"}


class Part(NamedTuple):
    """The rows of one share of the units. Sums over the parts add up."""

    rows: Sql
    share: Sql | None = None
    """The condition on `unit_id` that picks the same units from any source."""


@dataclass(frozen=True)
class Entries:
    engine: Engine
    sources: Sources
    tables: list[Sql]
    """Of entries.sql, one for each share of the units. Empty if there is no experiment."""
    clustered: bool = False
    """If so they are of clusters/entries.sql, and an experiment with clusters has blocks."""

    def parts(self, experiment_nos: Iterable[int]) -> list[Part]:
        """The analysed units of these experiments."""
        wanted = {"experiment_nos": sorted(experiment_nos), "clustered": self.clustered}
        shares = self.engine.shares(self.sources.id_kinds, len(self.tables))
        return [
            Part(self.engine.subquery("analysed", entries=table, **wanted), share)
            for table, share in zip(self.tables, shares, strict=True)
        ]

    def analysed(self, experiment_nos: Iterable[int]) -> Sql:
        return union(part.rows for part in self.parts(experiment_nos))

    @cached_property
    def enrolment(self) -> pd.DataFrame:
        """The rows of enrolment.sql, in order."""
        counts = self.engine.side_by_side(
            lambda table: self.engine.fetch("enrolment", entries=table).rows, self.tables
        )
        rows = pd.DataFrame([row for part in counts for row in part], columns=list(ENROLMENT))
        return rows.astype(ENROLMENT).groupby(list(ENROLMENT)[:4], as_index=False).agg(_COMBINED)


def enter(
    engine: Engine, sources: Sources, experiments: list[Experiment], night: date | None = None
) -> tuple[list[Design], Entries]:
    """Finds what the log holds of each experiment. An experiment's number is its position.

    The run of a whole `night` builds on what the last one kept, and keeps what the next can use.
    """
    kept = Kept.take(engine, sources, night) if night else None
    experiments = with_audiences(engine, sources, experiments)
    designs = [Design(experiment=each, number=number) for number, each in enumerate(experiments)]
    sound = {number: each for number, each in enumerate(experiments) if not each.problem}
    if not sound:
        return designs, Entries(engine, sources, [])
    sightings = read_log(engine, sources, sound, kept)
    everything = union(table for tables in sightings.tables for table in tables)
    labels, too_early = defaultdict(list), dict.fromkeys(sound, 0)
    for number, left_out, *label in engine.fetch(
        "labels", sightings=everything, limit=MAX_LABELS + 1
    ).rows:
        labels[number].append(Label(*label))
        too_early[number] += left_out
    for number, experiment in sound.items():
        design = Design.of(experiment, labels[number], engine.project.thresholds.min_group_units)
        if cause := sightings.unreadable.get(number):
            problem = f"Its assignments cannot be read: {cause}. Mend those rows."
            design = Design.broken(experiment, problem)
        found = {"number": number, "too_early_rows": too_early[number]}
        designs[number] = design.model_copy(update=found)
    entries, clusters = _placed(engine, sources, sightings, dict(enumerate(designs)), kept)
    designs = with_enrolment(designs, entries.enrolment, engine.project.thresholds)
    return with_clusters(designs, clusters, engine.project.thresholds), entries


def entries_of(
    engine: Engine, sources: Sources, designs: Mapping[int, Design], run_key: str | None = None
) -> Entries:
    """The entries of designs that an audit has found, by these numbers.

    They are the ones that `run_key` shelved, if it is given and they are still whole: a crash of
    Postgres empties them, and another machine does not have the files.
    """
    enrolled = {number: design for number, design in designs.items() if design.slots}
    if not enrolled:
        return Entries(engine, sources, [])
    if run_key and (tables := engine.shelved(run_key)):
        entries = Entries(engine, sources, tables, any(d.clusters for d in enrolled.values()))
        if engine.count(entries.analysed(enrolled)) == sum(d.units for d in enrolled.values()):
            return entries
    experiments = {number: design.experiment for number, design in enrolled.items()}
    sightings = read_log(engine, sources, experiments)
    for cause in sightings.unreadable.values():
        raise BadData(cause)
    return _placed(engine, sources, sightings, enrolled)[0]


def _placed(
    engine: Engine,
    sources: Sources,
    sightings: Sightings,
    designs: Mapping[int, Design],
    kept: Kept | None = None,
) -> tuple[Entries, ClusterEnrolment | None]:
    rows = [
        {"experiment_no": number, "stratum": slot.stratum, "arm": slot.arm, **slot.label._asdict()}
        | {"start_date": design.experiment.start}
        for number, design in designs.items()
        for slot in design.slots
    ]
    slots = engine.load("slots", pa.Table.from_pylist(rows, _SLOTS))

    def place(seen: Sql) -> Sql:
        repeated = engine.keep("repeated", sightings=seen)
        order = engine.joins_faster_in_order
        table = engine.keep(
            "entries", sightings=seen, repeated=repeated, slots=slots, in_order=order
        )
        engine.drop(repeated)
        return table

    shares, clusters = list(map(union, sightings.tables)), None
    tables = engine.side_by_side(place, shares)
    if sources.has_clusters:
        tables, clusters = in_clusters(engine, shares, tables, place)
    if kept:
        kept.leave()
    engine.drop(*chain(*sightings.tables))
    return Entries(engine, sources, tables, clusters is not None), clusters
