"""A table's metric columns, and what their empty cells mean."""

from typing import Literal, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ineq_core.errors import InputError, counted
from ineq_core.reading import cells
from ineq_core.reading.numbers import numbers
from ineq_core.reading.table import Mask, Table

Missing = Literal["zero", "drop"]
FEW = 0.01
"""Up to this share of units with no value, they count as 0 without a question."""


class Facts(NamedTuple):
    rows: pa.Table
    """unit_id, value_0, value_1 and so on."""
    kept: Mask
    """Which of the table's rows those are."""


def read_facts(
    table: Table,
    ids: pa.ChunkedArray,
    analysed: Mask,
    metrics: list[str],
    missing: Missing | None,
    has_units: bool,
) -> Facts:
    """Without `has_units`, each row is one. A unit lacks a value if all its cells are empty."""
    columns = [table.column(name) for name in metrics]
    values, kept = list(map(numbers, columns)), analysed.copy()
    for column, found in zip(columns, values, strict=True):
        lacking = analysed & cells.empty(found)
        if not lacking.any():
            continue
        if has_units:
            lacking &= ~np.asarray(pc.is_in(ids, ids.filter(analysed & ~lacking)))
        if missing == "drop":
            column.note(lacking, "empty, so these units are left out, for all metrics.")
            kept &= ~np.asarray(pc.is_in(ids, ids.filter(lacking)))
        elif missing is None and not (found.to_numpy()[analysed] == 0).any():
            units, everyone = (
                pc.count_distinct(ids.filter(m)).as_py() for m in (lacking, analysed)
            )
            if units > FEW * everyone:
                raise InputError(
                    f"{table.origin}, column '{column.name}' is empty for {counted(units, 'unit')} "
                    f"of {everyone:,} ({table.places(lacking)}), and never 0. If empty means "
                    "nothing, as for a purchase, give --missing zero. If it means unknown, as for "
                    "a score, give --missing drop (missing= in Python)."
                )
    for column, found in zip(columns, values, strict=True):
        column.note(kept & cells.empty(found), "empty, and counted as 0.")
        usable = np.isfinite(found.fill_null(0).to_numpy())
        column.note(kept & ~usable, "NaN or infinite, which is not a usable number.")
    rows = pa.table({"unit_id": ids} | {f"value_{n}": each for n, each in enumerate(values)})
    return Facts(rows.filter(kept), kept)
