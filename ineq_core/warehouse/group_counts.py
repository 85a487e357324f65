"""Reduces any relation with one row for each unit to counts for each group."""

from collections import Counter, defaultdict

import pandas as pd

from ineq_core.audit.experiment import MISSING
from ineq_core.audit.fairness.counts import CELL_COLUMNS, OfferCounts
from ineq_core.audit.groups import OTHER, Group, Partition, Slice, crossed
from ineq_core.warehouse.engine import Engine
from ineq_core.warehouse.grouping import (
    Grouping,
    choose_groups,
    slice_column,
    with_groups,
)
from ineq_core.warehouse.sources import Attribute
from ineq_core.warehouse.templates import Sql

BINS = 20
MAX_AMOUNT = 1e30
_KEYS = ["experiment_no", "attribute", "group_1", "group_2", "group_3"]


def count_groups(
    engine: Engine,
    units: Sql,
    experiment_nos: list[int],
    attributes: list[Attribute],
    measures: list[str],
    labelled: bool,
) -> OfferCounts:
    """`units` has the shape of sql/fairness/unit_offers.sql. `measures` are among its columns."""
    chosen = choose_groups(engine, units, experiment_nos, attributes)
    by_title = {each.title: grouping for each, grouping in zip(attributes, chosen, strict=True)}
    audited = {
        title: [by_title[part] for part in parts]
        for title, parts in engine.project.fairness.audited(list(by_title)).items()
    }
    shared = {"measures": measures, "labelled": labelled}
    outcomes = engine.subquery("fairness/outcomes", units=units, ceiling=MAX_AMOUNT, **shared)
    slices = engine.side_by_side(
        lambda measure: slice_column(engine, outcomes, f"rounded_{measure}", BINS, lowest=0.0),
        measures,
    )
    cells = engine.select(
        "fairness/cells",
        grouped_units=with_groups(engine, outcomes, [*chosen, *map(_bins, measures, slices)]),
        columns=[each.column for each in chosen],
        attributes=[[f"{part.column}_group" for part in parts] for parts in audited.values()],
        **shared,
    )
    names, notes = _names_and_notes(engine, cells[cells["measure"] == "units"], audited)
    cells = cells.merge(names)
    bins = [
        (experiment_no, measure, each.low, each.high)
        for measure, found in zip(measures, slices, strict=True)
        for experiment_no in found
        for each in found[experiment_no]
    ]
    return OfferCounts(
        cells.assign(attribute=cells["title"])[list(CELL_COLUMNS)].astype(CELL_COLUMNS),
        pd.DataFrame(bins, columns=["experiment_no", "measure", "low", "high"]),
        notes,
    )


def _bins(measure: str, slices: dict[int, list[Slice]]) -> Grouping:
    """A measure's bins are its slices, and need no names."""
    partitions = {
        experiment_no: Partition([Group("", each.low, each.high) for each in found])
        for experiment_no, found in slices.items()
    }
    return Grouping(f"rounded_{measure}", True, partitions)


def _names_and_notes(
    engine: Engine, units: pd.DataFrame, audited: dict[str, list[Grouping]]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The title, name and place of each group in `units`, and what was banded or merged."""
    titles = list(audited)
    sizes: dict[tuple[int, int], Counter[tuple[int, ...]]] = defaultdict(Counter)
    for experiment_no, attribute, *numbers, n in units[[*_KEYS, "n"]].astype(int).values.tolist():
        sizes[experiment_no, attribute][tuple(numbers[: len(audited[titles[attribute]])])] += n

    named, notes = [], []
    for (experiment_no, attribute), found in sorted(sizes.items()):
        title = titles[attribute]
        parts = [grouping.of(experiment_no) for grouping in audited[title]]
        if len(parts) > 1:
            most = engine.project.fairness.of(title).max_groups
            fewest = engine.project.thresholds.min_group_units
            names, merging = crossed(title, parts, found, most, fewest)
        else:
            names, merging = {key: parts[0].name(*key) for key in sorted(found)}, None
        texts = [*(part.note for part in parts), merging]
        notes += [(experiment_no, title, text) for text in texts if text]
        order = sorted(dict.fromkeys(names.values()), key=lambda n: (n == MISSING, n == OTHER))
        named += [
            (experiment_no, attribute, *(*key, 0, 0)[:3], title, name, order.index(name))
            for key, name in names.items()
        ]
    return (
        pd.DataFrame(named, columns=[*_KEYS, "title", "group_name", "place"]),
        pd.DataFrame(notes, columns=["experiment_no", "attribute", "note"]),
    )
