"""The groups by which an audit's sums are also taken, and the cells that they combine into."""

from collections.abc import Iterable, Mapping

from ineq_core.audit.groups import Group, Partition
from ineq_core.audit.model import EXISTING, JOINED, NEW
from ineq_core.audit.strata import Design
from ineq_core.stats.clusters import BLOCKS
from ineq_core.warehouse.engine import Engine
from ineq_core.warehouse.grouping import Grouping, choose_groups
from ineq_core.warehouse.sources import Attribute
from ineq_core.warehouse.templates import Sql

_NEWCOMERS = Partition([Group(NEW), Group(EXISTING)])
# The first pack's cells hold hundreds of sums, which should stay in the processor's cache. Those of
# the other packs hold only the few that groups are tested on.
MAX_CELLS, MAX_NARROW_CELLS = 10_000, 50_000
MAX_CELLS_OF_AN_ARM = 128

Pack = dict[str, Grouping]
"""Attributes, by title, whose groups one statement combines."""


def arm_cells(designs: Iterable[Design]) -> int:
    """The cells that they have without any groups."""
    return sum(
        len(each.strata) * len(each.experiment.variants) * (BLOCKS if each.clusters else 1)
        for each in designs
    )


def packs(
    engine: Engine,
    units: Sql,
    designs: Mapping[int, Design],
    attributes: list[Attribute],
    joined: bool,
) -> list[Pack]:
    """At least one. With `joined`, the units that joined during the experiment are a group too."""
    experiment_nos, arms = list(designs), arm_cells(designs.values())
    chosen = choose_groups(engine, units, experiment_nos, attributes)
    groupings = {each.title: found for each, found in zip(attributes, chosen, strict=True)}
    if joined:
        newcomers = Grouping(JOINED, False, dict.fromkeys(experiment_nos, _NEWCOMERS))
        groupings.setdefault(JOINED, newcomers)
    packed: list[Pack] = [{}]
    cells = 1
    for title, grouping in groupings.items():
        size = _most(grouping.partitions.values())
        first = len(packed) == 1
        room = (MAX_CELLS if first else MAX_NARROW_CELLS) // max(arms, 1)
        if cells * size > min(room, MAX_CELLS_OF_AN_ARM):
            packed.append({})
            cells = 1
        packed[-1][title] = grouping
        cells *= size
    return packed


def _most(partitions: Iterable[Partition]) -> int:
    return max((len(each.groups) + 1 for each in partitions), default=1)
