"""The groups by which an audit's sums are also taken, and the cells that they combine into."""

from collections.abc import Iterable

from ineq_core.audit.groups import Group, Partition
from ineq_core.audit.model import EXISTING, JOINED, NEW
from ineq_core.warehouse.engine import Engine
from ineq_core.warehouse.grouping import Grouping, choose_groups
from ineq_core.warehouse.sources import Attribute
from ineq_core.warehouse.templates import Sql

_NEWCOMERS = Partition([Group(NEW), Group(EXISTING)])
# Each cell holds hundreds of sums, and all of them should stay in the processor's cache.
MAX_CELLS = 128

Pack = dict[str, Grouping]
"""Attributes, by title, whose groups one statement combines."""


def packs(
    engine: Engine, units: Sql, experiment_nos: list[int], attributes: list[Attribute], joined: bool
) -> list[Pack]:
    """At least one. With `joined`, the units that joined during the experiment are a group too."""
    chosen = choose_groups(engine, units, experiment_nos, attributes)
    groupings = {each.title: found for each, found in zip(attributes, chosen, strict=True)}
    if joined:
        newcomers = Grouping(JOINED, False, dict.fromkeys(experiment_nos, _NEWCOMERS))
        groupings.setdefault(JOINED, newcomers)
    packed: list[Pack] = [{}]
    cells = 1
    for title, grouping in groupings.items():
        size = _most(grouping.partitions.values())
        if packed[-1] and cells * size > MAX_CELLS:
            packed.append({})
            cells = 1
        packed[-1][title] = grouping
        cells *= size
    return packed


def _most(partitions: Iterable[Partition]) -> int:
    return max((len(each.groups) + 1 for each in partitions), default=1)
