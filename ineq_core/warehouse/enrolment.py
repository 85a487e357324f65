"""Who is in which arm, for designs that an audit has already found."""

import pyarrow as pa

from ineq_core.audit.strata import Design
from ineq_core.warehouse.engine import Engine
from ineq_core.warehouse.fold import fold_designs
from ineq_core.warehouse.packing import CROSSOVER
from ineq_core.warehouse.sources import Sources
from ineq_core.warehouse.templates import Sql

_FIELD_COLUMNS = pa.schema({"audit": pa.int32(), "word": pa.int32(), "mask": pa.int64()})
_PLACE_COLUMNS = pa.schema(
    dict.fromkeys(["audit", "stratum", "arm"], pa.int32()) | {"bits": pa.int64()}
)


def enrolment(engine: Engine, sources: Sources, designs: dict[int, Design]) -> Sql:
    """A table of audit, unit_id, stratum and arm: one row for each analysed unit."""
    members = fold_designs(engine, sources, designs)
    fields = [{"audit": f.audit, "word": f.word, "mask": f.mask} for f in members.fields.values()]
    places = [
        {"audit": audit, "bits": bits, **place._asdict()}
        for audit, field in members.fields.items()
        for bits, place in field.places.items()
        if place != CROSSOVER
    ]
    return engine.keep(
        "enrolment",
        members=members.rows,
        fields=engine.load(pa.Table.from_pylist(fields, _FIELD_COLUMNS)),
        places=engine.load(pa.Table.from_pylist(places, _PLACE_COLUMNS)),
    )
