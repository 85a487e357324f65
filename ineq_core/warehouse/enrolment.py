"""Who is in which arm, for designs that an audit has already found."""

from collections.abc import Sequence

import pyarrow as pa

from ineq_core.audit.strata import Design
from ineq_core.warehouse.engine import Engine
from ineq_core.warehouse.fold import fold_designs
from ineq_core.warehouse.packing import CROSSOVER
from ineq_core.warehouse.sources import Sources
from ineq_core.warehouse.templates import Sql


def enrolment(engine: Engine, sources: Sources, designs: dict[int, Design]) -> Sql:
    """A table of audit, unit_id, stratum and arm: one row for each analysed unit."""
    members = fold_designs(engine, sources, designs)
    fields = members.fields.values()
    places = [
        (field.experiment_no, place.stratum, place.arm, bits)
        for field in fields
        for bits, place in field.places.items()
        if place != CROSSOVER
    ]
    masks = [(field.experiment_no, field.word, field.mask) for field in fields]
    return engine.keep(
        "enrolment",
        members=members.rows,
        fields=_load(engine, ["experiment_no", "word", "mask"], masks),
        places=_load(engine, ["experiment_no", "stratum", "arm", "bits"], places),
    )


def _load(engine: Engine, names: list[str], rows: Sequence[tuple[int, ...]]) -> Sql:
    """The last column holds bits of a word."""
    small = [pa.array([row[n] for row in rows], pa.int32()) for n in range(len(names) - 1)]
    return engine.load(pa.table([*small, engine.words([row[-1] for row in rows])], names))
