"""`fairness`: the marketing fairness indices of a table with one row for each unit."""

from collections.abc import Iterable
from datetime import date

import numpy as np
import pyarrow as pa

from ineq_core.api.describing import read_groups
from ineq_core.api.inputs import Data, Settings, open_table, several, title
from ineq_core.api.result import Result
from ineq_core.api.unit_fairness import audit_units
from ineq_core.config import parse_project
from ineq_core.errors import InputError
from ineq_core.reading import cells
from ineq_core.reading.formats import FileOptions
from ineq_core.reading.numbers import numbers, yes_or_no
from ineq_core.reading.table import Column
from ineq_core.warehouse.duckdb import DuckDBEngine
from ineq_core.warehouse.sources import Attribute

MAX_UNITS = 2_000_000_000


def fairness(
    data: Data,
    *,
    attribute: str | Iterable[str],
    label: str | None = None,
    decision: str | None = None,
    amount: str | None = None,
    count: str | None = None,
    weight: str | None = None,
    settings: Settings | None = None,
    thresholds: Settings | None = None,
    file_options: FileOptions | None = None,
) -> Result:
    """Tests whether offers treat the groups of each attribute differently.

    Args:
        data: A path, a pandas or Polars DataFrame, an Arrow table, or a dict of columns.
        attribute: One or more columns. A numeric one with many values is cut into bands.
        label: The column that is 1 where a unit should get an offer. Needs `decision`.
        decision: The column that is 1 where it got one. Alone, it gives who got one, by group.
        amount: The column with its mean amount per offer.
        count: The column with its number of offers.
        weight: For rows that were counted elsewhere, the column with each row's number of units.
        settings: The project file's `fairness` section, such as `{"min_gap": 0.02}`.
        thresholds: As in the project file, such as `{"alpha": 0.01}`.
        file_options: The decimal mark, encoding or sheet of a file that leaves them open.

    Raises:
        InputError: With the cause, and for a bad cell its column and row.
    """
    if label and not decision:
        raise InputError("A label is compared with a decision. Name the decision's column too.")
    if not (decision or amount or count):
        raise InputError("Name what to audit: a decision, an amount, or a count.")
    names = several(attribute, "attribute")
    wanted = [*names, label, decision, amount, count, weight]
    table = open_table(data, "The data", wanted, file_options)
    groups = {column.name: read_groups(column) for column in map(table.column, names)}
    project = parse_project(
        {
            "attributes": list(groups),
            "fairness": dict(settings or {}),
            "thresholds": dict(thresholds or {}),
        },
        origin="Bad setting",
    )
    attributes = [
        Attribute(f"attribute_{n}", name, values.type == pa.float64())
        for n, (name, values) in enumerate(groups.items())
    ]
    columns = {}
    for role, name in (("label", label), ("decision", decision)):
        if name:
            columns[role] = _outcomes(table.column(name))
    if count:
        columns["count"] = _counts(table.column(count))
    elif not (label or amount):
        columns["count"] = columns["decision"].cast(pa.float64())
        table.notes.append(
            "With a decision alone, each recipient counts as one offer. So a group's offers on "
            "average are the share of it that got one, and FDPA is that over everyone's share."
        )
    if amount:
        columns["amount"] = _amounts(table.column(amount), columns)
    rows = pa.table({each.column: groups[each.title] for each in attributes} | columns)
    if weight:
        rows = rows.append_column("weight", _weights(table.column(weight)))

    with DuckDBEngine(project, {}) as engine:
        units = engine.load("units", rows)
        if weight:
            units = engine.relation(f"select *, unnest(range(weight)) as copy from {units.text}")
        indices = audit_units(engine, units, attributes, list(columns))
    indices = indices.assign(as_of=date.today(), experiment=title(data))
    indices = indices[list(dict.fromkeys(["as_of", "experiment", *indices.columns]))]
    return Result(title(data), fairness=indices, notes=tuple(table.notes))


def _outcomes(column: Column) -> pa.ChunkedArray:
    values = yes_or_no(column)
    if values.null_count == len(values):
        raise InputError(f"The column '{column.name}' is empty. Fill it in, or name another.")
    column.note(cells.empty(values), "empty, so these rows are left out of what needs it.")
    return values


def _quantities(column: Column) -> pa.ChunkedArray:
    values = numbers(column)
    filled = values.fill_null(0).to_numpy()
    column.refuse(~np.isfinite(filled) | (filled < 0), "is not a number of 0 or more. Correct it.")
    return values


def _counts(column: Column) -> pa.ChunkedArray:
    values = _quantities(column)
    column.note(cells.empty(values), "empty, and counted as 0.")
    return values.fill_null(0)


def _amounts(column: Column, others: dict[str, pa.ChunkedArray]) -> pa.ChunkedArray:
    values = _quantities(column)
    offers = others.get("decision", others.get("count"))
    if offers is None:
        column.note(cells.empty(values), "empty, and taken to mean no offer.")
    else:
        got_one = offers.fill_null(0).to_numpy() > 0
        unused = ~got_one & (values.fill_null(0).to_numpy() > 0)
        column.note(got_one & cells.empty(values), "empty for a recipient, and left out.")
        column.note(unused, "an amount for a unit that got no offer, and left out.")
    return values


def _weights(column: Column) -> pa.Array:
    units = _quantities(column).to_numpy()
    column.refuse(units % 1 != 0, "is not a whole number of units. Correct it.")
    if not 0 < units.sum() <= MAX_UNITS:
        raise InputError(
            f"'{column.name}' adds up to {units.sum():,.0f} units. Give from 1 to {MAX_UNITS:,}."
        )
    return pa.array(units.astype(np.int64))
