"""Reduces any relation with one row for each unit to counts for each group."""

import pandas as pd

from ineq_core.audit.experiment import MISSING
from ineq_core.audit.fairness.counts import CELL_COLUMNS, OTHER, OfferCounts
from ineq_core.config.fairness import CROSS, MAX_GROUPS
from ineq_core.warehouse.engine import Engine
from ineq_core.warehouse.grouping import RESERVED, Grouping, merging_note
from ineq_core.warehouse.sources import Attribute
from ineq_core.warehouse.templates import Sql

# A crossing's code has one digit in this base for each of its attributes.
_BASE = MAX_GROUPS + len(RESERVED)


def count_groups(
    engine: Engine,
    units: Sql,
    experiment_nos: list[int],
    attributes: list[Attribute],
    measures: list[str],
    labelled: bool,
) -> OfferCounts:
    """`units` has the shape of sql/fairness/unit_offers.sql. `measures` are among its columns."""
    settings = engine.project.fairness
    column_of = {attribute.title: attribute.column for attribute in attributes}
    audited = [
        (title, [column_of[part] for part in parts])
        for title, parts in settings.audited(list(column_of)).items()
    ]
    grouping = Grouping(engine, units, attributes, measures)
    cells = engine.select(
        "fairness/cells",
        units=units,
        scales=grouping.scales,
        names=grouping.name_tables(),
        edges=grouping.edge_tables(experiment_nos),
        attributes=[columns for _, columns in audited],
        base=_BASE,
        labelled=labelled,
    )
    keys = ["experiment_no", "attribute", "code"]
    sizes: dict[tuple[int, int], dict[int, float]] = {}
    for experiment_no, attribute, code, n in cells.loc[
        cells["measure"] == "units", [*keys, "n"]
    ].values:
        groups = sizes.setdefault((int(experiment_no), int(attribute)), {})
        groups[int(code)] = groups.get(int(code), 0) + n

    named, notes = [], []
    for (experiment_no, attribute), groups in sorted(sizes.items()):
        title, columns = audited[attribute]
        names = _names(
            list(groups), [grouping.group_names(column, experiment_no) for column in columns]
        )
        notes += [
            (experiment_no, title, note)
            for each in columns
            for note in grouping.notes(each, experiment_no)
        ]
        most = settings.of(title).max_groups
        real = sorted((code for code in names if names[code] != MISSING), key=lambda c: -groups[c])
        if len(columns) > 1 and len(real) > most:
            names |= dict.fromkeys(real[most:], OTHER)
            notes.append((experiment_no, title, merging_note(title, most, len(real) - most)))
        order = [name for name in dict.fromkeys(names.values()) if name not in RESERVED]
        places = {name: place for place, name in enumerate([*order, OTHER, MISSING])}
        named += [
            (experiment_no, attribute, code, title, n, places[n]) for code, n in names.items()
        ]

    cells = cells.merge(pd.DataFrame(named, columns=[*keys, "title", "group_name", "place"]))
    bins = [
        (experiment_no, measure, *ends)
        for measure in measures
        for experiment_no in experiment_nos
        for ends in grouping.ranges[measure, experiment_no]
    ]
    return OfferCounts(
        cells.assign(attribute=cells["title"])[list(CELL_COLUMNS)].astype(CELL_COLUMNS),
        pd.DataFrame(bins, columns=["experiment_no", "measure", "low", "high"]),
        pd.DataFrame(notes, columns=["experiment_no", "attribute", "note"]),
    )


def _names(codes: list[int], part_names: list[list[str]]) -> dict[int, str]:
    """Each code's name, in reading order. A crossing is missing where any of its parts is."""
    digits = {code: [code // _BASE**k % _BASE for k in range(len(part_names))] for code in codes}
    names = {}
    for code in sorted(codes, key=digits.__getitem__):
        parts = [known[digit] for known, digit in zip(part_names, digits[code], strict=True)]
        names[code] = MISSING if MISSING in parts else CROSS.join(parts)
    return names
