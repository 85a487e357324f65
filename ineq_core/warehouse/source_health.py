"""Facts about whole sources: which days they hold, and where `units` contradicts itself."""

from contextlib import suppress

import pandas as pd

from ineq_core.audit.experiment import Window
from ineq_core.warehouse.engine import BadData, Engine
from ineq_core.warehouse.sources import Sources


def source_days(engine: Engine, sources: Sources, windows: list[Window]) -> pd.DataFrame:
    """metric, day, logged, complete: a row for each day on which a metric's source has rows."""
    rows = []
    for source in sources.facts if windows else []:
        # A source that fails here fails its metrics' sums too, which report the cause.
        with suppress(BadData):
            days = engine.fetch(
                "source_days",
                rows=source.rows,
                opens=min(window.first for window in windows),
                closes=max(window.closes for window in windows),
            )
            rows += [
                (column.title, day, logged, complete)
                for day, logged, complete in days.rows
                for column in source.columns
            ]
    return pd.DataFrame(rows, columns=["metric", "day", "logged", "complete"])


def attribute_conflicts(engine: Engine, sources: Sources, windows: list[Window]) -> dict[str, int]:
    if not sources.attributes:
        return {}
    attributes = sources.attributes
    closes = max(window.closes for window in windows)
    units = engine.subquery(
        "unit_attributes", sources=sources, attributes=attributes, closes=closes
    )
    counts = engine.select("attribute_conflicts", attributes=attributes, unit_attributes=units)
    return {each.title: count for each in attributes if (count := int(counts[each.column].iloc[0]))}
