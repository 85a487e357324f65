"""Each experiment's groups of an attribute, and each unit's group among them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial

import pyarrow as pa

from ineq_core.audit import groups
from ineq_core.audit.groups import LARGEST_NUMBER, Partition, Slice
from ineq_core.warehouse.engine import Engine
from ineq_core.warehouse.sources import Attribute
from ineq_core.warehouse.templates import Sql

# Bands are chosen from this many slices of a number's values.
SLICES = 1000


@dataclass(frozen=True)
class Grouping:
    """One column's groups in each experiment."""

    column: str
    numeric: bool
    partitions: Mapping[int, Partition]

    def of(self, experiment_no: int) -> Partition:
        """It has no groups where no unit has a value."""
        return self.partitions.get(experiment_no, Partition())


def choose_groups(
    engine: Engine, units: Sql, experiment_nos: list[int], attributes: list[Attribute]
) -> list[Grouping]:
    """`units` has a row for each analysed unit, with `experiment_no` and the attributes."""
    return engine.side_by_side(partial(_choose, engine, units, experiment_nos), attributes)


def with_groups(
    engine: Engine, units: Sql, groupings: list[Grouping], key: str = "experiment_no"
) -> Sql:
    """`units` with a column `..._group` for each grouping, whose partitions go by `key`."""
    lookups = [
        (each.column, each.numeric, engine.load("groups", _lookup(each, key))) for each in groupings
    ]
    return engine.subquery(
        "groups/unit_groups", units=units, lookups=lookups, key=key, largest=LARGEST_NUMBER
    )


def slice_column(
    engine: Engine, units: Sql, column: str, slices: int, lowest: float = -LARGEST_NUMBER
) -> dict[int, list[Slice]]:
    """Each experiment's values from `lowest` on, in about equally large slices."""
    found = engine.fetch(
        "groups/slices",
        units=units,
        column=column,
        slices=slices,
        lowest=lowest,
        highest=LARGEST_NUMBER,
    )
    return slices_by_key(found.rows)


def slices_by_key(rows: Iterable[tuple]) -> dict[int, list[Slice]]:
    """From rows of key, low, high and units. Each key's slices ascend."""
    slices = defaultdict(list)
    for key, *numbers in sorted(rows):
        slices[key].append(Slice(*map(float, numbers)))
    return slices


def _choose(
    engine: Engine, units: Sql, experiment_nos: list[int], attribute: Attribute
) -> Grouping:
    column, title = attribute.column, attribute.title
    settings = engine.project.fairness.of(title)
    min_units = engine.project.thresholds.min_group_units
    if not attribute.numeric:
        largest = engine.select(
            "groups/largest_values",
            units=units,
            column=column,
            max_groups=settings.max_groups,
            min_units=min_units,
        )
        partitions = {
            int(rows["experiment_no"].iloc[0]): groups.of_texts(
                title, rows["value"].dropna(), rows["all_values"].iloc[0]
            )
            for _, rows in largest.groupby("experiment_no")
        }
    elif isinstance(settings.bands, list):
        bands = groups.bands_at(settings.bands)
        all_bands = Grouping(column, True, dict.fromkeys(experiment_nos, bands))
        grouped = with_groups(engine, units, [all_bands])
        sizes: dict[int, dict[int, float]] = defaultdict(dict)
        for experiment_no, group_no, size in engine.fetch(
            "groups/sizes", grouped_units=grouped, column=column
        ).rows:
            sizes[experiment_no][group_no] = size
        partitions = {
            experiment_no: groups.without_small(title, bands, found, min_units)
            for experiment_no, found in sizes.items()
        }
    else:
        partitions = {
            experiment_no: groups.of_numbers(title, slices, settings, min_units)
            for experiment_no, slices in slice_column(engine, units, column, SLICES).items()
        }
    return Grouping(column, attribute.numeric, partitions)


def _lookup(grouping: Grouping, key: str) -> pa.Table:
    members = (
        {"low": pa.float64(), "high": pa.float64()} if grouping.numeric else {"value": pa.string()}
    )
    rows = [
        {key: number, "group_no": group_no, "value": name, "low": low, "high": high}
        for number, partition in grouping.partitions.items()
        for group_no, (name, low, high) in enumerate(partition.groups)
    ]
    return pa.Table.from_pylist(
        rows, pa.schema({key: pa.int32(), "group_no": pa.int32()} | members)
    )
