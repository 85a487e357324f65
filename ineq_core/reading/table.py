"""A table from a file or a DataFrame, which knows each cell's place for the sake of messages."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from ineq_core.errors import InputError, counted, listing, suggestion

Mask = NDArray[np.bool_]


class Ambiguous(InputError):
    """A cell can be read in two ways."""


def key(name: str) -> str:
    """A column's name without what people do not mean: `Unit ID ` is `unit_id`."""
    return re.sub(r"[\s_-]", "", unicodedata.normalize("NFKC", name).casefold())


@dataclass(frozen=True)
class Table:
    origin: str
    """What a message calls it."""
    names: list[str]
    cells: Sequence[pa.ChunkedArray | pd.Series]
    rows: Any
    """Each row's number as a spreadsheet shows it, or its label in a DataFrame."""
    decimal: str | None = None
    """The decimal mark, if the user gave it."""
    separator: str | None = None
    notes: list[str] = field(default_factory=list)
    """What was left out or filled in."""
    private: bool = False
    """Whether others read its messages, which then quote no cell."""

    def __len__(self) -> int:
        return len(self.rows)

    def column(self, name: str) -> "Column":
        name = str(name)  # a DataFrame's columns may be numbered
        alike = [n for n, found in enumerate(self.names) if key(found) == key(name)]
        matches = [n for n in alike if self.names[n] == name] or alike
        if not matches:
            raise InputError(
                f"{self.origin} has no column '{name}'. "
                f"{suggestion(name, filter(None, self.names))}"
            )
        if len(matches) > 1:
            raise InputError(
                f"{self.origin} has {len(matches)} columns named '{name}'. Rename all but one."
            )
        cells = self.cells[matches[0]]
        values = _from_pandas(cells) if isinstance(cells, pd.Series) else cells
        return Column(self, self.names[matches[0]], values)

    def places(self, where: Mask) -> str:
        """Such as `row 4`, or `rows 4, 9, 11 and 20 more`."""
        found = np.flatnonzero(where)
        shown = listing(str(self.rows[position]) for position in found[:3])
        more = f" and {len(found) - 3:,} more" * (len(found) > 3)
        return f"row{'s' * (len(found) > 1)} {shown}{more}"


@dataclass(frozen=True)
class Column:
    table: Table
    name: str
    values: pa.ChunkedArray

    def cast(self, kind: pa.DataType, wanted: str) -> pa.ChunkedArray:
        parts = self.values.chunks
        try:
            if pa.types.is_dictionary(self.values.type):
                parts = [
                    part.dictionary.cast(kind, safe=False).take(part.indices) for part in parts
                ]
            return pa.chunked_array([part.cast(kind, safe=False) for part in parts], kind)
        except pa.ArrowException:
            raise InputError(
                f"{self.table.origin}, column '{self.name}' holds {self.values.type}, not {wanted}."
            ) from None

    def fault(self, where: Mask, cause: str) -> str:
        """Names the first cell of these, followed by the cause."""
        first, others = int(where.argmax()), int(where.sum()) - 1
        value = "the cell" if self.table.private else repr(str(self.values[first].as_py())[:60])
        return (
            f"{self.table.origin}, column '{self.name}', row {self.table.rows[first]}"
            + f" (and {others:,} more)" * bool(others)
            + f": {value} {cause}"
        )

    def refuse(self, where: Mask, cause: str) -> None:
        if where.any():
            raise InputError(self.fault(where, cause))

    def note(self, where: Mask, what: str) -> None:
        """Reports these cells, if there are any."""
        if count := int(where.sum()):
            self.table.notes.append(
                f"{counted(count, 'cell')} of '{self.name}' "
                f"({self.table.origin}, {self.table.places(where)}): {what}"
            )


def from_frame(data: Any, origin: str) -> Table:
    """Takes pandas, Polars, Arrow, or a dict of columns. Only columns in use are converted."""
    if isinstance(data, dict):
        try:
            data = pd.DataFrame(data)
        except ValueError as error:
            raise InputError(f"{origin} is not a table: {error}.") from None
    if isinstance(data, pd.DataFrame):
        columns = [(str(name), cells) for name, cells in data.items()]
        columns += [
            (str(name), data.index.get_level_values(name).to_series())
            for name in data.index.names
            if name is not None and name not in data
        ]
        return Table(origin, [n for n, _ in columns], [c for _, c in columns], data.index)
    if not hasattr(data, "__arrow_c_stream__"):
        raise InputError(
            f"{origin} is a {type(data).__name__}. Give a path, a pandas or Polars DataFrame "
            "(collect a lazy one first), an Arrow table or a dict of columns."
        )
    try:
        table = pa.table(data)
    except (pa.ArrowException, TypeError) as error:
        raise InputError(f"{origin} is not a table: {error}.") from None
    return Table(origin, table.column_names, table.columns, range(len(table)))


def _from_pandas(cells: pd.Series) -> pa.ChunkedArray:
    if isinstance(getattr(cells.dtype, "categories", None), pd.IntervalIndex):  # from pandas.cut
        cells = cells.cat.rename_categories(str)
    try:
        values = pa.array(cells, from_pandas=True)
    except (pa.ArrowException, OverflowError):
        # Mixed types are read like a file's text, so that the odd cell gets named.
        values = pa.array(cells.astype("string"), from_pandas=True)
    return values if isinstance(values, pa.ChunkedArray) else pa.chunked_array([values])
