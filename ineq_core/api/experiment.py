"""`compare`: one experiment's rows, laid out as a warehouse in memory and audited there."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import date, timedelta
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ineq_core.api.describing import read_groups, read_history
from ineq_core.api.facts import Missing, read_facts
from ineq_core.api.finished import as_label, conclude, declare
from ineq_core.api.inputs import Data, Settings, open_table, several, title
from ineq_core.api.result import Result
from ineq_core.audit.experiment import Experiment, declared_name
from ineq_core.audit.totals import Totals
from ineq_core.config import parse_project
from ineq_core.errors import InputError, counted, suggestion
from ineq_core.reading import cells
from ineq_core.reading.formats import FileOptions
from ineq_core.reading.table import Column, Mask, Table
from ineq_core.warehouse.aggregate import aggregate
from ineq_core.warehouse.duckdb import DuckDBEngine
from ineq_core.warehouse.entries import enter
from ineq_core.warehouse.sources import Sources


def compare(
    data: Data,
    *,
    variant: str,
    metric: str | Iterable[str],
    control: object = None,
    unit: str | None = None,
    cluster: str | None = None,
    attribute: str | Iterable[str] = (),
    before: Mapping[str, str] | None = None,
    direction: Mapping[str, str] | None = None,
    epsilon: float | Iterable[float] = 0.2,
    weights: Mapping[Any, float] | None = None,
    rest: Data | None = None,
    traffic: float = 1.0,
    cap: float | None = None,
    cap_percentile: float | None = None,
    negative_as_zero: bool | None = None,
    missing: Missing | None = None,
    thresholds: Settings | None = None,
    file_options: FileOptions | None = None,
) -> Result:
    """Tests whether each treatment of a finished experiment changed inequality, or hurt a group.

    Args:
        data: A path, a pandas or Polars DataFrame, an Arrow table, or a dict of columns.
        variant: The column that names each row's variant.
        metric: One or more columns of numbers.
        control: The control variant. Not needed if it is called control, A, 0 or false.
        unit: The column of ids. A unit's rows are summed. Without it each row is a unit.
        cluster: The column of what was randomised, where that is larger than the unit.
        attribute: Columns whose groups are tested for a loss. Numbers are cut into bands.
        before: For a metric, the column with each unit's total from before the experiment, such
            as `{"sessions": "sessions_before"}`. It narrows that metric's intervals.
        direction: For a metric, whether `higher` or `lower` is better: `{"latency": "lower"}`.
        epsilon: The aversion to inequality. Several give a result each.
        weights: The intended split, on any scale. The sample ratio is tested only with it.
        rest: The site's other units, with the same metric columns, for the site-wide impact.
        traffic: The share of the targeted units that was enrolled.
        cap: Caps each unit's total at this value.
        cap_percentile: Caps it at this percentile of the non-zero totals.
        negative_as_zero: Whether a negative total counts as 0, or leaves its metric unaudited.
            By default a few count as 0.
        missing: `zero` counts an empty metric cell as 0, and `drop` leaves its unit out. It is
            needed where a column has many empty cells and no 0.
        thresholds: As in the project file, such as `{"alpha": 0.01}`.
        file_options: The decimal mark, encoding or sheet of a file that leaves them open.

    Raises:
        InputError: With the cause, and for a bad cell its column and row.
    """
    metrics = several(metric, "metric")
    attributes = [attribute] if isinstance(attribute, str) else list(map(str, attribute))
    if not isinstance(before := {} if before is None else before, Mapping):
        raise InputError('before= pairs each metric with a column: {"sessions": "earlier"}.')
    wanted = [variant, unit, cluster, *metrics, *attributes, *before.values()]
    table = open_table(data, "The data", wanted, file_options)
    tables = [table]
    if rest is not None:
        tables.append(open_table(rest, "The rest", [unit, *metrics], file_options))
    elif traffic != 1:
        raise InputError("Traffic only scales the site-wide impact. Give the rest of the site too.")
    variants = table.column(variant)
    titles = list(dict.fromkeys(table.column(name).name for name in metrics))
    # The warehouse knows them by number, since a column's own name may be one that it reserves.
    columns = {column.name: column for column in map(table.column, attributes)}.values()
    described = {f"attribute_{n}": column for n, column in enumerate(columns)}
    directions = _directions(direction, titles)
    treatment = {"cap": cap, "cap_percentile": cap_percentile, "negative_as_zero": negative_as_zero}
    project = parse_project(
        {
            "metrics": {
                name: {"source": "activity", "value": f"value_{n}", **treatment}
                | {"direction": directions.get(name)}
                for n, name in enumerate(titles)
            },
            "epsilon": np.ravel(
                list(epsilon) if isinstance(epsilon, Iterable) else epsilon
            ).tolist(),
            "attributes": list(described),
            "adjust": bool(before),
            "sources": {"offers": False, "labels": False}
            | ({"units": False} if rest is None and not described else {}),
            "thresholds": dict(thresholds or {}),
        },
        origin="Bad setting",
    )
    if missing not in (None, "zero", "drop"):
        raise InputError(f"--missing is '{missing}'. Give zero or drop.")
    named = [*(weights or ()), *([] if control is None else [control])]
    labels = _variants(variants, weights, na_is_a_name="NA" in map(as_label, named))
    ids = _unit_ids(tables, unit)
    analysed = [~cells.empty(labels) & ~cells.empty(ids[0])]
    if rest is not None:
        enrolled = pc.is_in(ids[1], ids[0].filter(analysed[0])).to_numpy(zero_copy_only=False)
        analysed.append(~enrolled & ~cells.empty(ids[1]))
    facts = [
        read_facts(*parts, titles, missing, has_units=bool(unit))
        for parts in zip(tables, ids, analysed, strict=True)
    ]
    logged = {"unit_id": ids[0], "variant": labels}
    if cluster:
        logged["cluster_id"] = _clusters(table.column(cluster), facts[0].kept)
    assignments = pa.table(logged).filter(facts[0].kept)
    if not len(assignments):
        raise InputError(f"No row of {table.origin} can be used. {' '.join(table.notes)}")
    found = pc.unique(assignments["variant"]).to_pylist()
    experiment = declare(title(data) or "data", found, control, weights, traffic)
    if unit:
        _note_repeats(table, assignments["unit_id"])

    kept = facts[0].kept
    groups = {name: read_groups(column, kept).filter(kept) for name, column in described.items()}
    history = read_history(table, ids[0], kept, titles, before)
    warehouse = _warehouse(experiment, assignments, [f.rows for f in facts], groups, history)
    with DuckDBEngine(project, warehouse) as engine:
        designs, entries = enter(engine, Sources(engine, catalogue=False), [experiment])
        totals = aggregate(entries, designs)
    if described:
        totals = _with_titles(totals, described, has_site=rest is not None)
    notes = [note for each in tables for note in each.notes]
    return conclude(totals, project, notes, identified=bool(unit))


def _directions(given: Mapping[str, str] | None, titles: list[str]) -> dict[str, str]:
    if not isinstance(given := {} if given is None else given, Mapping):
        raise InputError('direction= pairs each metric with higher or lower: {"latency": "lower"}.')
    metrics = {name: declared_name(str(name), titles) for name in given}
    for name, metric in metrics.items():
        if metric is None:
            raise InputError(
                f"A direction is given for '{name}', which is not among the metrics. "
                + suggestion(str(name), titles)
            )
    return {str(metrics[name]): way for name, way in given.items()}


def _unit_ids(tables: list[Table], unit: str | None) -> list[pa.ChunkedArray]:
    if not unit:
        return [
            pa.chunked_array([np.arange(len(table)) * len(tables) + n])
            for n, table in enumerate(tables)
        ]
    ids = [_ids(table.column(unit)) for table in tables]
    return [each.cast(pa.string()) for each in ids] if len({i.type for i in ids}) > 1 else ids


def _variants(
    column: Column, weights: Mapping[Any, float] | None, na_is_a_name: bool
) -> pa.DictionaryArray:
    labels = cells.labels(column, apart=tuple(map(as_label, weights or ())))
    column.note(cells.empty(labels), "empty, so these rows are left out.")
    if not na_is_a_name and "NA" in labels.dictionary.to_pylist():
        is_na = pc.equal(labels, "NA").fill_null(False).to_numpy(zero_copy_only=False)
        column.note(
            is_na, "NA, so these rows are left out. If it is a variant, name it in --weights."
        )
        labels = pc.if_else(is_na, None, labels)
    if weights is None:
        codes = labels.indices.fill_null(len(labels.dictionary)).to_numpy()
        rows = np.bincount(codes)
        rare = (rows[codes] * 100 < rows.max()) & ~cells.empty(labels)
        column.note(rare, "a variant so rare that it may be misspelt.")
    return labels


def _ids(column: Column) -> pa.ChunkedArray:
    ids = cells.ids(column)
    column.note(cells.empty(ids), "empty, so these rows are left out.")
    return ids


def _clusters(column: Column, used: Mask) -> pa.ChunkedArray:
    ids = cells.ids(column)
    if cells.empty(ids)[used].all():
        raise InputError(f"{column.table.origin}, column '{column.name}' names no cluster.")
    column.note(used & cells.empty(ids), "empty, so each of these units is its own cluster.")
    return ids


def _note_repeats(table: Table, ids: pa.ChunkedArray) -> None:
    if (units := pc.count_distinct(ids).as_py()) < len(ids):
        table.notes.append(
            f"{len(ids):,} rows belong to {counted(units, 'unit')}; a unit's rows are summed."
        )


def _with_titles(totals: Totals, described: Mapping[str, Column], has_site: bool) -> Totals:
    """Without a site, `units` was there for the attributes alone."""
    for name, column in described.items():
        if count := totals.conflicts.get(name):
            column.table.notes.append(
                f"The rows of {counted(count, 'unit')} disagree on '{column.name}', "
                "so they are in the group (missing)."
            )
    titles = {name: column.name for name, column in described.items()}
    groups, blocks = (
        rows.assign(attribute=rows["attribute"].map(titles))
        for rows in (totals.groups, totals.group_blocks)
    )
    series = totals.series if has_site else totals.series.assign(listed=np.nan)
    return replace(totals, groups=groups, group_blocks=blocks, series=series)


def _warehouse(
    experiment: Experiment,
    assignments: pa.Table,
    facts: list[pa.Table],
    groups: Mapping[str, pa.ChunkedArray | pa.Array],
    history: list[pa.Table],
) -> dict[str, pa.Table]:
    """The sources but for the catalogue's two, as the experiment is declared."""

    def with_constants(rows: pa.Table, **constants: str | date) -> pa.Table:
        for name, value in constants.items():
            rows = rows.append_column(name, pa.repeat(value, len(rows)))
        return rows

    day = experiment.start
    activity = [with_constants(rows, day=day) for rows in facts]
    activity += [with_constants(rows, day=day - timedelta(1)) for rows in history]
    tables = {
        "assignments": with_constants(assignments, experiment=experiment.name, assigned_at=day),
        "activity": pa.concat_tables(activity, promote_options="default"),
    }
    if len(facts) > 1 or groups:
        units = [pa.table({"unit_id": facts[0]["unit_id"], **groups})]
        units += [rows.select(["unit_id"]) for rows in facts[1:]]
        tables["units"] = pa.concat_tables(units, promote_options="default")
    return tables
