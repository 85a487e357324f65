"""The sums behind deep dives."""

from collections import defaultdict
from dataclasses import replace
from datetime import timedelta
from functools import partial

import pandas as pd

from ineq_core.audit.dive.inputs import Subject, SubjectSums, by_subject
from ineq_core.audit.groups import of_earlier_activity
from ineq_core.warehouse.dive_units import dive_batches, keep_units
from ineq_core.warehouse.engine import Engine
from ineq_core.warehouse.entries import entries_of
from ineq_core.warehouse.entry_values import Batch
from ineq_core.warehouse.grouping import Grouping, choose_groups, slices_by_key, with_groups
from ineq_core.warehouse.receivers import keep_receivers
from ineq_core.warehouse.sources import Sources
from ineq_core.warehouse.templates import Sql

# Bins are 0.5% wide, so each whole number up to 200 has its own.
BINS_PER_E = 200


def sum_subjects(
    engine: Engine, sources: Sources, subjects: list[Subject], run_key: str | None
) -> list[SubjectSums]:
    """The sums of each subject, in order. `run_key` is the run that audited them all, if known."""
    designs = {subject.key: subject.design for subject in subjects}
    numbers = {key: each.number if run_key else n for n, (key, each) in enumerate(designs.items())}
    entries = entries_of(engine, sources, {numbers[key]: designs[key] for key in designs}, run_key)
    attributes, chosen, kept = sources.attributes, [], None

    def described(units: Sql) -> Sql:
        if not kept:
            return units
        return engine.subquery(
            "described", units=units, unit_attributes=kept, attributes=attributes
        )

    received: dict[str, dict[int, Subject]] = defaultdict(dict)
    for number, subject in enumerate(subjects):
        if sources.metrics[subject.metric].settings.measured_over:
            received[subject.metric][number] = subject
    if attributes:
        closes = max(subject.as_of for subject in subjects) + timedelta(1)
        kept = engine.keep("unit_attributes", sources=sources, attributes=attributes, closes=closes)
        everyone = described(entries.analysed(numbers.values()))
        chosen = choose_groups(engine, everyone, list(numbers.values()), attributes)

    def sum_batch(work: tuple[dict[int, Subject], Batch]) -> list[pd.DataFrame]:
        some, batch = work
        experiment_of = {number: numbers[each.key] for number, each in some.items()}
        units = keep_units(entries, some, experiment_of, batch)
        sums = engine.together(
            partial(engine.select, "dive/histogram", units=units, bins_per_e=BINS_PER_E),
            partial(_sum_groups, engine, units, described(units), chosen, experiment_of),
        )
        engine.drop(units)
        return sums

    def sum_receivers(some: dict[int, Subject]) -> list[pd.DataFrame]:
        experiment_of = {number: numbers[each.key] for number, each in some.items()}
        units = keep_receivers(entries, some, experiment_of)
        once = engine.subquery("receivers/once", units=units)
        histogram = engine.select("dive/histogram", units=units, bins_per_e=BINS_PER_E)
        groups = _sum_groups(engine, once, units, [], experiment_of)
        engine.drop(units)
        return [histogram, groups]

    own = {number: each for number, each in enumerate(subjects) if each.metric not in received}
    found = engine.side_by_side(sum_batch, dive_batches(entries, own))
    found += engine.side_by_side(sum_receivers, received.values())
    histograms, groups = map(list, zip(*found, strict=True))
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
