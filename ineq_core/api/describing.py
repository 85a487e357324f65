"""What a table says of its units besides their metrics: their groups, and their history."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ineq_core.errors import InputError, suggestion
from ineq_core.reading import cells
from ineq_core.reading.numbers import holds_numbers, numbers
from ineq_core.reading.table import Column, Mask, Table, key


def read_groups(column: Column, used: Mask | bool = True) -> pa.ChunkedArray | pa.Array:
    values = numbers(column) if holds_numbers(column) else cells.labels(column)
    column.note(used & cells.empty(values), "empty, and shown as the group (missing).")
    return values


def read_history(
    table: Table, ids: pa.ChunkedArray, used: Mask, metrics: list[str], before: Mapping[str, str]
) -> list[pa.Table]:
    """For each column of `before`, its units' totals: unit_id, and its metric's value_n."""
    histories = []
    for metric, name in before.items():
        title = metric if metric in metrics else {key(m): m for m in metrics}.get(key(str(metric)))
        if title is None:
            hint = suggestion(str(metric), metrics)
            raise InputError(f"--before names '{metric}', which is not a metric. {hint}")
        column = table.column(name)
        if column.name == title:
            raise InputError(
                f"--before gives '{title}' as its own history, which would erase the effect. "
                "Name a column that was measured before the experiment."
            )
        histories.append(_totals(column, ids, used, f"value_{metrics.index(title)}"))
    return histories


def _totals(column: Column, ids: pa.ChunkedArray, used: Mask, name: str) -> pa.Table:
    values = numbers(column)
    column.note(used & cells.empty(values), "empty, and taken to mean no earlier activity.")
    filled = values.fill_null(0).to_numpy()
    column.note(
        used & ~(np.isfinite(filled) & (filled >= 0)),
        "negative, NaN or infinite, which is no usable history.",
    )
    rows = pa.table({"unit_id": ids, name: values}).filter(used).drop_null()
    units = rows.group_by("unit_id").aggregate([(name, "min"), (name, "max")])
    if len(units) == len(rows):
        return rows
    # Summed, a total that each row repeats would count the rows, which the treatment can change.
    repeated = pc.all(pc.equal(units[f"{name}_min"], units[f"{name}_max"])).as_py()
    column.table.notes.append(
        f"'{column.name}' is the same on all of a unit's rows, and counts once."
        if repeated
        else f"'{column.name}' differs between a unit's rows, and is summed."
    )
    return pa.table({"unit_id": units["unit_id"], name: units[f"{name}_max"]}) if repeated else rows
