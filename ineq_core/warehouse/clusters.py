"""Places the units of experiments that randomised whole clusters."""

from collections.abc import Callable

from ineq_core.audit.clusters import ClusterEnrolment
from ineq_core.stats.clusters import BLOCKS
from ineq_core.warehouse.engine import Engine
from ineq_core.warehouse.templates import Sql, union


def in_clusters(
    engine: Engine, sightings: list[Sql], entries: list[Sql], place: Callable[[Sql], Sql]
) -> tuple[list[Sql], ClusterEnrolment | None]:
    """Each share's entries anew, if the log names any cluster. A cluster spans the shares."""
    found = engine.fetch("clusters/experiments", sightings=union(sightings)).rows
    if not found:
        return entries, None
    numbers = sorted(number for [number] in found)
    members = engine.side_by_side(
        lambda own: engine.keep("clusters/members", sightings=own, experiment_nos=numbers),
        sightings,
    )
    everyone = union(members)
    seen = engine.keep("clusters/sightings", sightings=union(sightings), members=everyone)
    placed = place(seen)
    clusters = engine.keep(
        "clusters/blocks", clusters=placed, members=everyone, entries=union(entries), blocks=BLOCKS
    )
    tables = engine.side_by_side(
        lambda own: engine.keep(
            "clusters/entries", entries=own[0], members=own[1], clusters=clusters
        ),
        zip(entries, members, strict=True),
    )
    enrolment = ClusterEnrolment(
        engine.select("enrolment", entries=clusters),
        engine.select("clusters/enrolment", entries=union(tables)),
    )
    engine.drop(*entries, *members, seen, placed, clusters)
    return tables, enrolment
