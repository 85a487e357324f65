"""The one reading of the assignment log. A bad row stops only its own experiment."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from datetime import date, datetime, time
from itertools import chain, zip_longest
from typing import NamedTuple

import pyarrow as pa

from ineq_core.audit.experiment import Experiment, Window
from ineq_core.warehouse.engine import BadData, Engine
from ineq_core.warehouse.isolation import isolating
from ineq_core.warehouse.kept import Kept
from ineq_core.warehouse.sources import Sources
from ineq_core.warehouse.spellings import declared_names, other_spellings
from ineq_core.warehouse.templates import Sql

_RAMPED_DAYS = pa.schema({"experiment_no": pa.int32(), "day": pa.date32(), "phase": pa.int32()})


class Sightings(NamedTuple):
    tables: list[list[Sql]]
    """For each of the engine's shares of the units, one or more tables of sightings.sql."""
    unreadable: dict[int, str]
    """The experiments whose rows hold a bad value, each with the error."""


def read_log(
    engine: Engine,
    sources: Sources,
    experiments: Mapping[int, Experiment],
    kept: Kept | None = None,
) -> Sightings:
    """For a campaign with no assignments, `units` stands in for the log."""
    by_log: dict[object, dict[int, Experiment]] = defaultdict(dict)
    for number, each in experiments.items():
        by_log[each.unassigned and each.unit_type][number] = each
    found = [
        _read(engine, sources, some, kept if log is False else None) for log, some in by_log.items()
    ]
    return Sightings(
        [list(chain(*share)) for share in zip(*(each.tables for each in found), strict=True)],
        {number: cause for each in found for number, cause in each.unreadable.items()},
    )


def _log(engine: Engine, sources: Sources, some: dict[int, Experiment], bounds: Sql) -> Sql:
    first = next(iter(some.values()))
    if not first.unassigned:
        return sources.assignments
    variants = {
        "experiment_no": pa.array(list(some), pa.int32()),
        "variant": [each.variants[0] for each in some.values()],
        "closes": [each.window.closes for each in some.values()],
    }
    loaded = engine.load("variants", pa.table(variants))
    units = sources.of(first.unit_type).units
    return engine.subquery("audience", units=units, experiments=bounds, variants=loaded)


def _read(
    engine: Engine, sources: Sources, experiments: Mapping[int, Experiment], kept: Kept | None
) -> Sightings:
    """Only a log that spells a name in other ways, or holds a bad value, is read more than once."""
    unreadable: dict[int, str] = {}
    declared = {*declared_names(engine, sources), *(each.name for each in experiments.values())}
    spellings = {name: [name] for name in declared}

    def read(numbers: list[int], searching: bool = False) -> list[Sql]:
        """Unless `searching` for unknown names, a bad value in other rows fails nothing."""
        some = {number: experiments[number] for number in numbers}
        names = sorted({name for each in some.values() for name in spellings[each.name]})
        others = sorted(declared - set(names)) if searching else []
        keeping = kept if searching else None
        kept_nos = keeping.numbers if keeping else {}
        bounds = engine.load(
            "experiments", _bounds(engine, sources, some, spellings, others, kept_nos)
        )
        shared = {
            "assignments": _log(engine, sources, some, bounds),
            "experiments": bounds,
            "ramped_days": engine.load("ramped_days", _ramped_days(some)),
            "names": None if searching else engine.names(names),
            "searching": searching,
            "segments": sources.has_segments,
            "clusters": sources.has_clusters,
            "kept": keeping,
            "distribute": engine.shuffles,
        }
        shares = engine.shares(sources.id_kinds)
        return engine.side_by_side(
            lambda own: engine.keep("sightings", share=own[0], earlier=own[1], **shared),
            zip_longest(shares, keeping.tables if keeping else []),
        )

    def set_aside(numbers: list[int], error: BadData) -> list[Sql]:
        unreadable.update(dict.fromkeys(numbers, str(error)))
        if len(numbers) > 1 or len(unreadable) == len(experiments):
            raise BadData(f"`assignments` cannot be read: {error}. Mend its rows.") from None
        return []

    try:
        if kept:
            kept.verify(experiments, declared)
        readings = [read(list(experiments), searching=True)]
        unknown = engine.side_by_side(
            lambda table: engine.fetch("unknown_names", sightings=table).rows, readings[0]
        )
        names = [name for rows in unknown for [name] in rows]
        spellings = other_spellings(names + (kept.names if kept else []), declared)
        if kept:
            kept.replace(experiments, readings[0])
    except BadData:
        readings = []
        with suppress(BadData):
            found = engine.fetch("spellings", rows=sources.assignments).rows
            for name, others in other_spellings((name for [name] in found), declared).items():
                spellings[name] += others
    unread = [number for number, each in experiments.items() if each.name in spellings]
    readings += filter(None, isolating(read, unread, set_aside))
    return Sightings([list(tables) for tables in zip(*readings, strict=True)], unreadable)


def _bounds(
    engine: Engine,
    sources: Sources,
    experiments: dict[int, Experiment],
    spellings: Mapping[str, list[str]],
    others: list[str],
    kept_nos: Mapping[int, int],
) -> pa.Table:
    """The bounds have the type of `assigned_at`, so no row is converted. `others` have none."""
    kind = sources.assigned_at_kind
    zone = engine.project.timezone if kind == "timestamptz" else None
    moment = pa.date32() if kind == "date" else pa.timestamp("us", "UTC" if zone else None)

    def midnight(day: date) -> date:
        return day if kind == "date" else datetime.combine(day, time(), zone)

    rows = [
        {
            "experiment_no": number,
            "kept_no": kept_nos.get(number),
            "experiment": name,
            "counts_from": midnight(each.assigned_from),
            "opens": midnight(each.start),
            "closes": midnight(each.window.closes),
        }
        for number, each in experiments.items()
        for name in spellings[each.name]
    ]
    rows += [{"experiment": name} for name in others]
    columns = dict.fromkeys(["experiment_no", "kept_no"], pa.int32())
    columns |= {"experiment": pa.string()}
    bounds = dict.fromkeys(["counts_from", "opens", "closes"], moment)
    return pa.Table.from_pylist(rows, pa.schema(columns | bounds))


def _ramped_days(experiments: dict[int, Experiment]) -> pa.Table:
    """The phase of each day from an experiment's first ramp on."""
    rows = [
        {"experiment_no": number, "day": day, "phase": bisect_right(each.ramps, day)}
        for number, each in experiments.items()
        if each.ramps
        for day in Window(each.ramps[0], each.window.last).dates
    ]
    return pa.Table.from_pylist(rows, _RAMPED_DAYS)
