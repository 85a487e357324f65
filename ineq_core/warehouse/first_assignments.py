"""Each unit's first assignment, found by sorting the log. The fold needs it for few units."""

import pandas as pd
import pyarrow as pa

from ineq_core.audit.strata import Design
from ineq_core.warehouse.engine import Engine
from ineq_core.warehouse.log import PERIODS_PER_AUDIT, Log
from ineq_core.warehouse.packing import Field
from ineq_core.warehouse.sources import Sources
from ineq_core.warehouse.templates import Sql

_SLOT_COLUMNS = pa.schema(
    dict.fromkeys(["experiment_no", "period", "phase", "stratum", "arm", "word"], pa.int32())
    | {"variant": pa.string(), "segment": pa.string()}
)


def slots_table(engine: Engine, fields: list[Field]) -> Sql:
    rows = [
        {
            "experiment_no": field.experiment_no,
            "period": field.experiment_no * PERIODS_PER_AUDIT + slot.label.phase,
            "stratum": slot.stratum,
            "arm": slot.arm,
            "word": field.word,
            **slot.label._asdict(),
        }
        for field in fields
        for slot in field.design.slots
    ]
    bits = engine.words([field.bits(slot) for field in fields for slot in field.design.slots])
    return engine.load(pa.Table.from_pylist(rows, _SLOT_COLUMNS).append_column("bits", bits))


def first_assignments(
    engine: Engine, sources: Sources, fields: list[Field], only: Sql | None = None
) -> Sql:
    experiments = {field.experiment_no: field.design.experiment for field in fields}
    return engine.subquery(
        "first_assignments",
        exposures=Log(engine, sources, experiments).rows,
        slots=slots_table(engine, fields),
        only=only,
    )


def daily_enrolment(engine: Engine, sources: Sources, designs: dict[int, Design]) -> pd.DataFrame:
    fields = [Field(experiment_no, design) for experiment_no, design in designs.items()]
    firsts = first_assignments(engine, sources, fields)
    return engine.select("daily_enrolment", first_assignments=firsts)
