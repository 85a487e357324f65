"""Facts about whole sources: which days they hold, and where `units` contradicts itself."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import date

import numpy as np
import pandas as pd
import pyarrow as pa

from ineq_core.audit.coverage import DAYS, LOADS, daily_rows, with_pattern
from ineq_core.audit.experiment import Experiment, Window
from ineq_core.stats import volume
from ineq_core.warehouse.engine import BadData, Engine
from ineq_core.warehouse.sources import FactSource, Sources

# Up to so many rows, every day is searched for a second load. Past it, only those that stand out.
SMALL_SOURCE = 200_000
_DAYS_TO_COMPARE = 3


class Census:
    """Each metric's source by day. Take it before the sums, and read it after them."""

    def __init__(self, engine: Engine, sources: Sources, span: Window | None) -> None:
        self._engine = engine
        self._counted: list[tuple[FactSource, pd.DataFrame]] = []
        if span:
            self._span, self._window = span, with_pattern(span)
            counts = engine.side_by_side(self._count, sources.all_facts)
            pairs = zip(sources.all_facts, counts, strict=True)
            self._counted = [(source, days) for source, days in pairs if days is not None]

    @staticmethod
    def span(experiments: Iterable[Experiment]) -> Window | None:
        sound = [each for each in experiments if not each.problem]
        if not sound:
            return None
        return Window(min(each.start for each in sound), max(each.as_of for each in sound))

    def days(self, search: bool = True) -> pd.DataFrame:
        """Has the columns of DAYS. Unless it is to `search`, no day counts as loaded again."""
        rows = []
        for source, days in self._counted:
            dated = days.dropna(subset="day")
            again = self._loaded_again(source, dated) if search else set()
            rows += [
                (column.title, day, logged, complete, day in again)
                for day, logged, complete in dated.to_numpy()
                for column in source.columns
            ]
        return pd.DataFrame(rows, columns=DAYS)

    def loads(self) -> pd.DataFrame:
        """Has the columns of LOADS. It counts the rows once more, to see if a load was running."""
        rows = []
        for source, days in self._counted:
            lacking = days["day"].isna()
            undated, before = days["logged"][lacking].sum(), days["logged"][~lacking].sum()
            dated = self._engine.subquery("dated", rows=source.rows, window=self._window)
            after = 0
            with suppress(BadData):
                after = self._engine.count(dated)
            share = undated and undated / max(self._engine.count(source.rows), undated)
            rows += [(column.title, share, before, after) for column in source.columns]
        return pd.DataFrame(rows, columns=LOADS)

    def _count(self, source: FactSource) -> pd.DataFrame | None:
        # A source that fails here fails its metrics' sums too, which report the cause.
        with suppress(BadData):
            return self._engine.select("source_days", rows=source.rows, window=self._window)
        return None

    def _loaded_again(self, source: FactSource, days: pd.DataFrame) -> set[date]:
        rows, dates = daily_rows(days, self._window), np.array(self._window.dates)
        searched = rows > 0
        if rows.sum() > SMALL_SOURCE:
            searched = volume.surplus(rows) & (dates >= self._span.first)
            ordinary = np.flatnonzero(~volume.surplus(rows) & (rows > 0))
            searched[ordinary[np.argsort(rows[ordinary])[-_DAYS_TO_COMPARE:]]] = searched.any()
        if searched.sum() < 2:
            return set()
        wanted = dates[searched].tolist()
        shared = {
            "rows": source.rows,
            "days": self._engine.load("days", pa.table({"day": wanted})),
            "window": Window(wanted[0], wanted[-1]),
        }
        try:
            found = self._engine.select("repeats", metrics=source.columns, **shared)
        except BadData:  # one metric's bad value must not hide the other metrics' second load
            found = self._engine.select("repeats", metrics=[], **shared)
        return set(found["day"][volume.loaded_again(*found.iloc[:, 1:].to_numpy(float).T)])


def attribute_conflicts(engine: Engine, sources: Sources, windows: list[Window]) -> dict[str, int]:
    """By `Project.qualified` attribute."""
    return {
        engine.project.qualified(kind, title): count
        for kind in engine.project.kinds
        for title, count in _conflicts(engine, sources.of(kind), windows).items()
    }


def _conflicts(engine: Engine, sources: Sources, windows: list[Window]) -> dict[str, int]:
    if not sources.attributes:
        return {}
    attributes = sources.attributes
    closes = max(window.closes for window in windows)
    units = engine.subquery(
        "unit_attributes", sources=sources, attributes=attributes, closes=closes
    )
    counts = engine.select("attribute_conflicts", attributes=attributes, unit_attributes=units)
    return {each.title: count for each in attributes if (count := int(counts[each.column].iloc[0]))}
