"""Places the units of experiments that randomised whole clusters."""

from collections.abc import Callable

import pandas as pd

from ineq_core.audit.clusters import ClusterEnrolment
from ineq_core.stats.clusters import BLOCKS
from ineq_core.warehouse.engine import Engine
from ineq_core.warehouse.templates import Sql, union


def in_clusters(
    engine: Engine, sightings: list[Sql], entries: list[Sql], place: Callable[[Sql], Sql]
) -> tuple[list[Sql], ClusterEnrolment | None]:
    """Each share's entries anew, if the log names any cluster."""
    found = engine.fetch("clusters/experiments", sightings=union(sightings)).rows
    if not found:
        return entries, None
    numbers = sorted(number for [number] in found)
    members = engine.side_by_side(
        lambda own: engine.keep("clusters/members", sightings=own, experiment_nos=numbers),
        sightings,
    )
    everyone = union(members)

    def keep_blocks(some: list[int]) -> Sql:
        shared = {"members": everyone, "experiment_nos": some}
        seen = engine.keep("clusters/sightings", sightings=union(sightings), **shared)
        placed = place(seen)
        table = engine.keep(
            "clusters/blocks", clusters=placed, entries=union(entries), blocks=BLOCKS, **shared
        )
        engine.drop(seen, placed)
        return table

    # A cluster spans the shares of the units, so here the workers share out the experiments.
    count = min(len(sightings), len(numbers))
    blocks = engine.side_by_side(keep_blocks, (numbers[n::count] for n in range(count)))
    clusters = union(blocks)
    tables = engine.side_by_side(
        lambda own: engine.keep(
            "clusters/entries", entries=own[0], members=own[1], clusters=clusters
        ),
        zip(entries, members, strict=True),
    )
    by_block = engine.side_by_side(
        lambda table: engine.select("clusters/enrolment", entries=table), tables
    )
    enrolment = ClusterEnrolment(
        engine.select("enrolment", entries=clusters),
        pd.concat([rows for rows in by_block if len(rows)] or by_block, ignore_index=True),
    )
    engine.drop(*entries, *members, *blocks)
    return tables, enrolment
