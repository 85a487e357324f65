"""`experiments`, `variants` and `experiment_metrics` from files, for any engine.

Every column comes out as text. Dates and numbers are rewritten in their plain form, and a cell
that is neither stays as it was typed, so that it stops only its own experiment.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from ineq_core.errors import InputError
from ineq_core.reading import cells
from ineq_core.reading.experiment_yaml import NESTED, YAML, read_yaml
from ineq_core.reading.formats import DELIMITED, JSON, WORKBOOKS, FileOptions, read_file
from ineq_core.reading.numbers import numbers
from ineq_core.reading.table import Ambiguous, Column, Table, key
from ineq_core.reading.times import DAY, times
from ineq_core.warehouse import files

SOURCES = ("experiments", *NESTED)
_DATES = ("start_date", "end_date", "valid_from", "assigned_from")
_NUMBERS = ("weight", "traffic")


def is_file(source: str) -> bool:
    return files.is_path(source, (*YAML, *DELIMITED, ".csv.gz", *JSON, *WORKBOOKS))


def nests(experiments: str, folder: Path, source: str) -> bool:
    """Whether the experiments are YAML that holds rows of this other source too."""
    if source not in NESTED or not files.is_path(experiments, YAML):
        return False
    paths = files.local(experiments, folder)

    def has(name: str) -> bool:
        return any(len(read_yaml(path, name)) for path in paths)

    # An empty file is to be reported as such, not as a missing table of variants.
    return has(source) or not has("experiments")


def read(
    pattern: str, folder: Path, source: str, required: Sequence[str], optional: Sequence[str]
) -> pa.Table:
    columns, parts = [*required, *optional], []
    for path in files.local(pattern, folder):
        if path.name.lower().endswith(YAML):
            table = read_yaml(path, source)
        else:
            table = read_file(path, columns, FileOptions())
        files.tell_notes(table)
        _refuse_misspelt(table, columns)
        # Rows of YAML and JSON leave out what is empty.
        sparse = path.name.lower().endswith((*YAML, *JSON))
        given = set(map(key, table.names))
        needed = required if not sparse else required[: bool(len(table))]
        parts.append(
            pa.table(
                {
                    name: _plain(table.column(name), name)
                    if key(name) in given or name in needed
                    else pa.nulls(len(table), pa.string())
                    for name in columns
                }
            )
        )
    return pa.concat_tables(parts)


def _refuse_misspelt(table: Table, columns: list[str]) -> None:
    """Other columns are the user's own, but `end_data` would leave an experiment running."""
    known = {key(name): name for name in (*columns, *(each.under for each in NESTED.values()))}
    for name in table.names:
        if key(name) not in known and (near := get_close_matches(key(name), known, 1, 0.85)):
            raise InputError(
                f"{table.origin} has '{name}'. Did you mean '{known[near[0]]}'? "
                "Correct it, or give it a name that is less alike."
            )


def _plain(column: Column, name: str) -> pa.ChunkedArray:
    if name in _DATES:
        return _rewritten(column, DAY, _days, leaving=r"^\d{4}-\d\d-\d\d")
    if name in _NUMBERS:
        return _rewritten(column, r"^[+-]?[\d.,][\d.,\s]*%?$", _shares)
    return pa.chunked_array([cells.spellings(column).dictionary_decode()], pa.string())


def _rewritten(
    column: Column, fitting: str, parse: Callable[[Column], pa.ChunkedArray], leaving: str = "^$"
) -> pa.ChunkedArray:
    typed = cells.text(column, "NA")
    chosen = cells.matching(typed, fitting) & ~cells.matching(typed, leaving)
    if not chosen.any():
        return typed
    try:
        parsed = parse(replace(column, values=pc.if_else(chosen, typed, None)))
    except Ambiguous:
        raise
    except InputError:
        return typed
    return pc.coalesce(parsed.cast(pa.string()), typed)


def _days(column: Column) -> pa.ChunkedArray:
    days = pc.replace_substring_regex(column.values, f"{DAY}.*", r"\1")
    return times(replace(column, values=days))


def _shares(column: Column) -> pa.ChunkedArray:
    values = numbers(replace(column, values=pc.utf8_rtrim(column.values, "% ")))
    return pc.if_else(pc.ends_with(column.values, "%"), pc.divide(values, 100), values)
