"""The sums behind deep dives. All experiments share one pass over each source."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import replace
from datetime import date, timedelta
from functools import partial
from typing import NamedTuple

import pandas as pd
import pyarrow as pa

from ineq_core.audit.dive.inputs import Subject, SubjectSums, by_subject
from ineq_core.audit.experiment import Window
from ineq_core.audit.groups import of_earlier_activity
from ineq_core.audit.strata import Design
from ineq_core.warehouse.engine import Engine
from ineq_core.warehouse.enrolment import enrolment
from ineq_core.warehouse.grouping import Grouping, choose_groups, slices_by_key, with_groups
from ineq_core.warehouse.sources import Sources
from ineq_core.warehouse.templates import Sql
from ineq_core.warehouse.unit_values import MAX_METRICS_PER_VIEW, View, keep_unit_values

# Bins are 0.5% wide, so each whole number up to 200 has its own.
BINS_PER_E = 200
# With 8 of a word's 64 bits set, a sieve lets an eighth of the other units through.
UNITS_PER_SIEVE_WORD = 8
MAX_SIEVE_WORDS = 2**21
_SUBJECT_COLUMNS = pa.schema(
    dict.fromkeys(["subject", "experiment_no", "slot"], pa.int32())
    | dict.fromkeys(["epsilon", "cap"], pa.float64())
)


class _Slot(NamedTuple):
    """Where unit_values.sql has a metric: the numbers of two views, and its position in both."""

    during: int
    before: int
    position: int


def sum_subjects(engine: Engine, sources: Sources, subjects: list[Subject]) -> list[SubjectSums]:
    """The sums of each subject, in order."""
    designs = {subject.key: subject.design for subject in subjects}
    experiment_nos = {key: experiment_no for experiment_no, key in enumerate(designs)}
    enrolled = enrolment(engine, sources, dict(enumerate(designs.values())))
    sources = _narrowed(engine, sources, enrolled, list(designs.values()))

    def keep_attributes() -> tuple[Callable[[Sql], Sql], list[Grouping]]:
        """What gives units their attributes, and each experiment's groups of those."""
        if not sources.attributes:
            return lambda units: units, []
        shared = {"attributes": sources.attributes}
        closes = max(subject.as_of for subject in subjects) + timedelta(1)
        kept = engine.keep("unit_attributes", sources=sources, closes=closes, **shared)

        def described(units: Sql) -> Sql:
            return engine.subquery("dive/attributes", units=units, unit_attributes=kept, **shared)

        numbers = list(experiment_nos.values())
        return described, choose_groups(engine, described(enrolled), numbers, sources.attributes)

    histograms: list[pd.DataFrame] = []
    groups: list[pd.DataFrame] = []
    for batch in _batches(subjects):
        keep_units = partial(_units, engine, sources, enrolled, experiment_nos, batch)
        if histograms:
            units, unit_values = keep_units()
        else:
            (units, unit_values), (described, chosen) = _both(engine, keep_units, keep_attributes)
        experiment_of = {number: experiment_nos[each.key] for number, each in batch.items()}
        histogram, by_group = _both(
            engine,
            partial(engine.select, "dive/histogram", units=units, bins_per_e=BINS_PER_E),
            partial(_sum_groups, engine, units, described(units), chosen, experiment_of),
        )
        engine.drop(unit_values)
        histograms.append(histogram)
        groups.append(by_group)
    return by_subject(subjects, _stacked(histograms), _stacked(groups))


def _sum_groups(
    engine: Engine,
    units: Sql,
    with_attributes: Sql,
    attributes: list[Grouping],
    experiment_of: dict[int, int],
) -> pd.DataFrame:
    """The rows of dive/groups.sql, each with its group's name and place."""
    min_units = engine.project.thresholds.min_group_units
    slices = slices_by_key(engine.fetch("dive/earlier", units=units, bins_per_e=BINS_PER_E).rows)
    earlier = {n: of_earlier_activity(slices.get(n, []), min_units) for n in experiment_of}
    groupings = [
        replace(each, partitions={n: each.of(no) for n, no in experiment_of.items()})
        for each in attributes
    ]
    groupings.insert(0, Grouping("earlier", True, earlier))
    sums = engine.select(
        "dive/groups",
        grouped_units=with_groups(engine, with_attributes, groupings, key="subject"),
        columns=[each.column for each in groupings],
    )
    keys = sums[["subject", "breakdown", "group_no"]].to_numpy().tolist()
    found = [(groupings[breakdown].of(subject), number) for subject, breakdown, number in keys]
    return sums.assign(
        name=[partition.name(number) for partition, number in found],
        place=[partition.place(number) for partition, number in found],
    )


def _stacked(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """An empty result has no types, and would turn the others' numbers into objects."""
    return pd.concat([table for table in tables if len(table)] or tables, ignore_index=True)


def _both(engine: Engine, *tasks: Callable[[], object]) -> list:
    return engine.together(*tasks)


def _narrowed(engine: Engine, sources: Sources, enrolled: Sql, designs: list[Design]) -> Sources:
    """The sources without most of the units that no dive looks at."""
    of_units = partial(engine.subquery, "dive/of_units", units=enrolled)
    # Ids of other kinds can be equal and yet hash differently, as 1 and 1.0 do.
    if engine.dialect == "postgres" and sources.integer_ids:
        logged = sum(slot.label.complete for design in designs for slot in design.slots)
        size = min(2 ** (logged // UNITS_PER_SIEVE_WORD).bit_length(), MAX_SIEVE_WORDS)
        sieve = engine.keep("postgres/sieve", units=enrolled, size=size)
        of_units = partial(engine.subquery, "postgres/sieved", sieve=sieve, size=size)
    narrowed = copy(sources)
    narrowed.facts = [replace(source, rows=of_units(rows=source.rows)) for source in sources.facts]
    narrowed.units = sources.units and of_units(rows=sources.units)
    return narrowed


def _batches(subjects: list[Subject]) -> Iterator[dict[int, Subject]]:
    """Subjects by their number, as many at a time as fit one row of unit_values.sql."""
    sharing: dict[tuple[Window, str], dict[int, Subject]] = defaultdict(dict)
    for number, subject in enumerate(subjects):
        sharing[subject.window, subject.metric][number] = subject
    slots = sorted(sharing)
    for first in range(0, len(slots), MAX_METRICS_PER_VIEW):
        batch = slots[first : first + MAX_METRICS_PER_VIEW]
        yield {number: subject for slot in batch for number, subject in sharing[slot].items()}


def _units(
    engine: Engine,
    sources: Sources,
    enrolled: Sql,
    experiment_nos: dict[tuple[str, date], int],
    batch: dict[int, Subject],
) -> tuple[Sql, Sql]:
    """The subquery dive/units.sql, and the scratch table behind it."""
    metrics: dict[tuple[Window, Window], dict[str, None]] = defaultdict(dict)
    for subject in batch.values():
        metrics[subject.window, subject.before][subject.metric] = None
    views: list[View] = []
    slots: dict[tuple[Window, str], _Slot] = {}
    for windows, titles in metrics.items():
        for position, title in enumerate(titles):
            slots[windows[0], title] = _Slot(len(views), len(views) + 1, position)
        columns = [sources.metrics[title] for title in titles]
        views += [View(window, columns, [None] * len(columns), []) for window in windows]
    facts_only = copy(sources)
    facts_only.units = None
    unit_values = keep_unit_values(engine, facts_only, views, "selective")
    rows = [
        {
            "subject": number,
            "experiment_no": experiment_nos[subject.key],
            "slot": list(slots).index((subject.window, subject.metric)),
            "epsilon": subject.epsilon,
            "cap": subject.cap,
        }
        for number, subject in batch.items()
    ]
    units = engine.subquery(
        "dive/units",
        enrolled=enrolled,
        unit_values=unit_values,
        subjects=engine.load(pa.Table.from_pylist(rows, _SUBJECT_COLUMNS)),
        slots=list(slots.values()),
    )
    return units, unit_values
