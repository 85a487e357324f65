"""Finds the table in a grid of text: below any title, without empty rows or a footer."""

from collections.abc import Collection, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ineq_core.errors import counted
from ineq_core.reading.table import Table, key

HEAD_ROWS = 100
_FOOTERS = ("total", "totals", "grandtotal", "sum", "```")


def find_header(head: Sequence[Sequence[str]], wanted: Collection[str]) -> tuple[int, int, int]:
    """How many wanted names the header has, how many names in all, and its position.

    It is the first row with the most wanted names, else the first about as full as the fullest.
    """
    keys = set(map(key, wanted))
    filled = [[cell for cell in row if cell.strip()] for row in head]
    fullest = max(map(len, filled), default=0)
    candidates = [
        (matches, len(cells), position)
        for position, cells in enumerate(filled)
        if (matches := len(keys.intersection(map(key, cells)))) > 1 or 2 * len(cells) > fullest
    ]
    return max(candidates, key=lambda candidate: candidate[0], default=(0, 0, 0))


def below_header(
    origin: str,
    grid: list[pa.ChunkedArray],
    header: int,
    decimal: str | None,
    separator: str | None = None,
) -> Table:
    names = [column[header].as_py().strip() for column in grid]
    body = [pc.utf8_trim_whitespace(column[header + 1 :]) for column in grid]
    kept = np.any([pc.not_equal(column, "").to_numpy() for column in body], axis=0)
    notes = []
    if header:
        notes.append(f"The header of {origin} is row {header + 1}; what is above it is not read.")
    filled = np.flatnonzero(kept)
    if len(filled) and (gaps := int(filled[-1]) + 1 - len(filled)):
        notes.append(f"{origin} has {counted(gaps, 'empty row')}, left out.")
    if len(filled) and _is_footer(body, last := int(filled[-1])):
        kept[last] = False
        notes.append(f"Row {header + 2 + last} of {origin} is a footer, and is left out.")
    if not kept.all():
        body = [column.filter(kept) for column in body]
    return Table(origin, names, body, np.flatnonzero(kept) + header + 2, decimal, separator, notes)


def _is_footer(body: list[pa.ChunkedArray], position: int) -> bool:
    column = next(column for column in body if column[position].as_py())
    title = column[position].as_py()
    return key(title).rstrip(":") in _FOOTERS and pc.index(column, title).as_py() == position
