"""Gives types to the CSV sources of a DuckDB project, where DuckDB's own reader would guess."""

from collections import Counter
from dataclasses import replace

import pyarrow as pa

from ineq_core.config import Project
from ineq_core.errors import InputError
from ineq_core.reading import cells
from ineq_core.reading.formats import FileOptions, read_file
from ineq_core.reading.numbers import holds_numbers, numbers
from ineq_core.reading.table import Ambiguous, Column, key
from ineq_core.reading.times import DAY, times
from ineq_core.warehouse import files

Faults = dict[str, InputError]
"""The columns that stay text, each with the cell that is to blame."""

_TEXTS = ("experiment", "variant", "control", "segment", "owner", "description", "unit_type")
_TIMES = ("assigned_at", "day", "joined_on")
_NUMBERS = ("amount", "label")
# The catalogue parses these row by row, so that one bad cell stops only its own experiment.
_METADATA = ("start_date", "end_date", "valid_from", "weight", "traffic")
_CONTRACT = ("unit_id", "cluster_id", *_TEXTS, *_TIMES, *_NUMBERS, *_METADATA)


def read(path: str, project: Project) -> tuple[pa.Table, Faults]:
    """One file, or all that match a pattern such as `activity/*.csv`."""
    values = [name for metric in project.metrics.values() for name in metric.expressions]
    distinct = [m.value for m in project.metrics.values() if m.aggregate == "count_distinct"]
    numeric = list(Counter(values) - Counter(distinct))
    wanted = [*_CONTRACT, *values, *_attributes(project), *_receivers(project)]
    tables = [
        replace(read_file(each, wanted, FileOptions()), private=True)
        for each in files.local(path, project.folder)
    ]
    for table in tables:
        files.tell_notes(table)
    names = list(filter(None, tables[0].names))
    typed, faults = {}, {}
    for name in names:
        parts = [table.column(name) for table in tables]
        try:
            typed[name] = _joined(
                [_typed(part, numeric, _receivers(project)) for part in parts], parts
            )
        except InputError as fault:
            typed[name], faults[name] = _as_text(parts), fault
    return pa.table(typed), faults


def roles(source: str, names: list[str], faults: Faults, project: Project) -> dict[str, str]:
    """The file's column for each name that ineq will ask of it. Only numbers may have faults."""
    values = [v for m in project.metrics.values() if m.source == source for v in m.expressions]
    by_key = {key(name): name for name in names}
    # An expression such as `a - b` is not the column a_b.
    described = *_attributes(project), *_receivers(project)
    wanted = [role for role in (*values, *described) if "-" not in role or role in names]
    found = {}
    spelt_plainly = ["_".join(name.lower().split()) for name in names if " " in name]
    for role in (*_CONTRACT, *wanted, *spelt_plainly):
        if name := role if role in names else by_key.get(key(role)):
            fault = faults.get(name)
            doubtful = role in _METADATA and isinstance(fault, Ambiguous)
            if fault and (role in ("unit_id", "cluster_id", *_TIMES) or doubtful):
                raise fault
            if not fault or role in (*values, *_NUMBERS):
                found[role] = name
    return found


def _attributes(project: Project) -> list[str]:
    return [name for kind in project.kinds for name in project.of(kind).attributes]


def _receivers(project: Project) -> list[str]:
    return [each.measured_over for each in project.metrics.values() if each.measured_over]


def _typed(column: Column, metric_values: list[str], receivers: list[str]) -> pa.ChunkedArray:
    def among(*names: str) -> bool:
        return key(column.name) in map(key, names)

    if among("unit_id", "cluster_id", *receivers):
        return cells.ids(column)
    if among(*_TEXTS):
        return pa.chunked_array([cells.spellings(column).dictionary_decode()])
    text = cells.text(column, "NA")
    if among(*_TIMES, *_METADATA[:3]):
        return times(column)
    if not cells.failing(text, cells.WHOLE_NUMBER).any():
        return text.cast(pa.int64())
    if among(*_NUMBERS, *_METADATA, *metric_values):
        return numbers(column)
    if not cells.failing(text, DAY).any():
        return times(column)
    if not cells.failing(text, "(?i)^(true|false)$").any():
        return text.cast(pa.bool_())
    return numbers(column) if holds_numbers(column) else cells.text(column)


def _joined(typed: list[pa.ChunkedArray], parts: list[Column]) -> pa.ChunkedArray:
    """One file may have whole numbers, or nothing, where another has fractions."""
    filled = {values.type for values in typed if values.null_count < len(values)}
    if filled == {pa.int64(), pa.float64()}:
        filled = {pa.float64()}
    if len(filled) > 1:
        return _as_text(parts)
    kind = next(iter(filled), typed[0].type)
    return pa.chunked_array(
        [
            values.cast(kind, safe=False).combine_chunks()
            if values.null_count < len(values)
            else pa.nulls(len(values), kind)
            for values in typed
        ],
        kind,
    )


def _as_text(parts: list[Column]) -> pa.ChunkedArray:
    chunks = [chunk for part in parts for chunk in cells.text(part).chunks]
    return pa.chunked_array(chunks, pa.string())
