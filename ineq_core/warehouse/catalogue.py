"""Reads the experiments' metadata."""

from ineq_core.audit.metadata import Catalogue, Row
from ineq_core.warehouse.engine import Engine
from ineq_core.warehouse.sources import Sources


def read_catalogue(engine: Engine, sources: Sources) -> Catalogue:
    def rows(name: str) -> list[Row]:
        columns, found = engine.fetch(name, rows=sources.catalogue[name])
        return [dict(zip(columns, row, strict=True)) for row in found]

    roles = rows("experiment_metrics") if "experiment_metrics" in sources.catalogue else []
    kinds = {kind: list(engine.project.of(kind).metrics) for kind in engine.project.kinds}
    return Catalogue(rows("experiments"), rows("variants"), roles, kinds, bool(sources.offers))
