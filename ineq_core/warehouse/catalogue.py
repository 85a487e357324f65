"""Reads the experiments' metadata."""

from ineq_core.audit.metadata import Catalogue, Row
from ineq_core.warehouse.engine import Engine
from ineq_core.warehouse.sources import Sources


def read_catalogue(engine: Engine, sources: Sources) -> Catalogue:
    def rows(name: str) -> list[Row]:
        table = engine.select(name, sources=sources)
        return [
            {
                column: value if isinstance(value, str) else None
                for column, value in zip(table, row, strict=True)
            }
            for row in table.itertuples(index=False)
        ]

    return Catalogue(rows("experiments"), rows("variants"))
