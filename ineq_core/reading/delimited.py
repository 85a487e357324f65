"""Delimited text as a table. Every row must have as many cells as the header."""

import csv
import io
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice
from typing import TextIO

import pyarrow as pa
import pyarrow.compute as pc

from ineq_core.errors import InputError
from ineq_core.reading.layout import HEAD_ROWS, below_header, find_header
from ineq_core.reading.table import Table

_SEPARATORS = ",;\t|"
_HEAD_CHARACTERS = 100_000
_ROWS_AT_A_TIME = 500
# Read after the last line, this is a row of its own unless a quote is still open.
_END = "\x03"


def read_delimited(
    origin: str, text: TextIO, wanted: Collection[str], decimal: str | None
) -> Table:
    start = text.read(_HEAD_CHARACTERS)
    heads = {mark: list(islice(_rows(io.StringIO(start), mark), HEAD_ROWS)) for mark in _SEPARATORS}
    headers = {mark: find_header(head, wanted) for mark, head in heads.items()}
    separator = max(headers, key=lambda mark: headers[mark][:2])
    _, names, header = headers[separator]
    if not names:
        raise InputError(f"{origin} is empty. Export it again.")
    text.seek(0)
    width = len(heads[separator][header])
    rows = _cells(origin, _rows(chain(text, [_END]), separator))
    grid = [_column(rows, position) for position in range(width)]
    beyond = pc.binary_join(pc.list_slice(rows, width), pa.scalar("", pa.large_string()))
    table = below_header(origin, [*grid, pa.chunked_array([beyond])], header, decimal, separator)
    if (long := pc.not_equal(table.cells[width], "").to_numpy()).any():
        raise InputError(
            f"{origin} has more cells than its header in {table.places(long)}. "
            f"Quote the cells that hold {separator!r}."
        )
    named = max(position for position, name in enumerate(table.names) if name) + 1
    if (short := rows.value_lengths().to_numpy()[table.rows - 1] < named).any():
        raise InputError(
            f"{origin} has fewer cells than its header in {table.places(short)}, so cells may be "
            f"in the wrong columns. Keep a {separator!r} for each empty cell."
        )
    return table


def _rows(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _cells(origin: str, rows: Iterator[list[str]]) -> pa.LargeListArray:
    parts, last = [], list[str]()
    try:
        while part := list(islice(rows, _ROWS_AT_A_TIME)):
            parts.append(pa.array(part, pa.large_list(pa.large_string())))
            last = part[-1]
    except csv.Error:  # A cell of over 128 kB has most likely swallowed the rows below it.
        last = []
    if last != [_END]:
        raise InputError(
            f"{origin} is not a regular table: a quote stays open, or a cell is over 128 kB, "
            f"{'in' if last else 'after'} row {max(sum(map(len, parts)), 1)}. Close every quote."
        )
    return pa.concat_arrays(parts)[:-1]


def _column(rows: pa.LargeListArray, position: int) -> pa.ChunkedArray:
    starts, ends = rows.offsets.to_numpy()[:-1], rows.offsets.to_numpy()[1:]
    cells = rows.values.take(pa.array(starts + position, mask=starts + position >= ends))
    return pa.chunked_array([cells.fill_null("").cast(pa.string())])
