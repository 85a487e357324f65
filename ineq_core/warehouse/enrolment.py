"""Who is in which arm: the exact rule, for any set of experiments."""

from datetime import date, datetime, time

import pyarrow as pa

from ineq_core.audit.experiment import Experiment
from ineq_core.audit.strata import Design
from ineq_core.warehouse.engine import Engine
from ineq_core.warehouse.packing import Field
from ineq_core.warehouse.sources import Sources
from ineq_core.warehouse.templates import Sql

PERIODS_PER_AUDIT = 1024
_SLOT_COLUMNS = pa.schema(
    dict.fromkeys(["audit", "period", "phase", "stratum", "arm", "word"], pa.int32())
    | {"variant": pa.string(), "segment": pa.string(), "bits": pa.int64()}
)


def periods_table(engine: Engine, sources: Sources, experiments: dict[int, Experiment]) -> Sql:
    """Each experiment's phases, bounded in the type of `assigned_at`, so no row is converted."""
    kind = sources.assigned_at_kind
    zone = engine.project.timezone if kind == "timestamptz" else None
    moment = pa.date32() if kind == "date" else pa.timestamp("us", "UTC" if zone else None)

    def midnight(day: date | None) -> date | None:
        return day if day is None or kind == "date" else datetime.combine(day, time(), zone)

    rows = [
        {
            "audit": audit,
            "period": audit * PERIODS_PER_AUDIT + phase,
            "experiment": experiment.name,
            "opens": midnight(opens),
            "closes": midnight(closes),
        }
        for audit, experiment in experiments.items()
        for phase, (opens, closes) in enumerate(
            zip(
                [None, *experiment.ramps],
                [*experiment.ramps, experiment.window.closes],
                strict=True,
            )
        )
    ]
    columns = {"audit": pa.int32(), "period": pa.int32(), "experiment": pa.string()}
    schema = pa.schema(columns | {"opens": moment, "closes": moment})
    return engine.load(pa.Table.from_pylist(rows, schema))


def slots_table(engine: Engine, fields: list[Field]) -> Sql:
    rows = [
        {
            "audit": field.audit,
            "period": field.audit * PERIODS_PER_AUDIT + slot.label.phase,
            "stratum": slot.stratum,
            "arm": slot.arm,
            "word": field.word,
            "bits": field.bits(slot),
            **slot.label._asdict(),
        }
        for field in fields
        for slot in field.design.slots
    ]
    return engine.load(pa.Table.from_pylist(rows, _SLOT_COLUMNS))


def first_assignments(
    engine: Engine, sources: Sources, fields: list[Field], only: Sql | None = None
) -> Sql:
    experiments = {field.audit: field.design.experiment for field in fields}
    periods = periods_table(engine, sources, experiments)
    return engine.subquery(
        "first_assignments",
        exposures=engine.subquery("exposures", sources=sources, periods=periods),
        slots=slots_table(engine, fields),
        only=only,
    )


def enrolment(engine: Engine, sources: Sources, designs: dict[int, Design]) -> Sql:
    """A subquery of audit, unit_id, stratum, arm and assigned_at: one row per analysed unit."""
    fields = [Field(audit, design) for audit, design in designs.items()]
    firsts = first_assignments(engine, sources, fields)
    return engine.subquery("enrolment", first_assignments=firsts)
