"""Chooses the groups of each attribute, and the bins of amounts and counts, for each experiment."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd
import pyarrow as pa

from ineq_core.audit.experiment import MISSING
from ineq_core.audit.fairness.counts import OTHER, band_names
from ineq_core.warehouse.engine import Engine
from ineq_core.warehouse.sources import Attribute
from ineq_core.warehouse.templates import Sql

BINS = 20
MAX_AMOUNT = 1e30
RESERVED = [MISSING, OTHER]
"""The names of the codes 0 and 1. Values and bands follow."""


class Scale(NamedTuple):
    """A numeric column, and how it is binned."""

    column: str
    measure: bool
    exact_up_to: int = BINS
    bins: int = BINS
    ceiling: float = MAX_AMOUNT


class Edges(NamedTuple):
    table: Sql | None
    count: int  # type: ignore[assignment]


class Grouping:
    def __init__(
        self, engine: Engine, units: Sql, attributes: list[Attribute], measures: list[str]
    ) -> None:
        self._engine, self._units = engine, units
        self._settings = {
            each.column: engine.project.fairness.of(each.title) for each in attributes
        }
        self._titles = {each.column: each.title for each in attributes}
        self.scales = [Scale(measure, True) for measure in measures]
        self.scales += [self._scale(each.column) for each in attributes if each.numeric]
        self.ranges: dict[tuple[str, int], list[tuple[float, float]]] = defaultdict(list)
        """For a numeric column and an audit, each bin's lowest and highest value."""
        self._texts = [each.column for each in attributes if not each.numeric]
        self._kept: dict[tuple[str, int], list[str]] = defaultdict(list)
        self._found: dict[tuple[str, int], int] = {}
        self._find_bins()
        self._find_largest()

    def group_names(self, column: str, experiment_no: int) -> list[str]:
        """By code."""
        if column in self._texts:
            return RESERVED + self._kept[column, experiment_no]
        if edges := self._fixed_edges(column):
            return RESERVED + band_names([_number(edge) for edge in edges])
        ranges = self.ranges[column, experiment_no]
        for digits in (6, 12, 17):
            names = [
                " to ".join(dict.fromkeys(_number(end, digits) for end in ends)) for ends in ranges
            ]
            if len(set(names)) == len(names):
                break
        return RESERVED + names

    def notes(self, column: str, experiment_no: int) -> Iterator[str]:
        title, ranges = self._titles[column], self.ranges.get((column, experiment_no), [])
        kept = len(self._kept.get((column, experiment_no), []))
        if merged := self._found.get((column, experiment_no), 0) - kept:
            yield merging_note(title, kept, merged)
        if any(low < high for low, high in ranges):
            yield f"{title} is cut into {len(ranges)} bands at its quantiles."

    def name_tables(self) -> dict[str, Sql]:
        """For each text attribute: audit, name, code."""
        schema = pa.schema({"experiment_no": pa.int32(), "name": pa.string(), "code": pa.int32()})
        rows: dict[str, list[dict[str, object]]] = defaultdict(list)
        for (column, experiment_no), names in self._kept.items():
            rows[column] += [
                {"experiment_no": experiment_no, "name": name, "code": code}
                for code, name in enumerate(names, len(RESERVED))
            ]
        return {c: self._engine.load(pa.Table.from_pylist(rows[c], schema)) for c in self._texts}

    def edge_tables(self, experiment_nos: list[int]) -> dict[str, Edges]:
        """For each numeric column, a row for each audit with the values at which bins begin."""
        tables = {}
        for column, *_ in self.scales:
            rows = [
                self._fixed_edges(column)
                or [low for low, _ in self.ranges[column, experiment_no][1:]]
                for experiment_no in experiment_nos
            ]
            count = max(map(len, rows))
            columns = {"experiment_no": pa.array(experiment_nos, pa.int32())} | {
                f"edge_{column}_{k + 1}": pa.array(
                    [row[k] if k < len(row) else None for row in rows], pa.float64()
                )
                for k in range(count)
            }
            tables[column] = Edges(self._engine.load(pa.table(columns)) if count else None, count)
        return tables

    def _scale(self, column: str) -> Scale:
        settings = self._settings[column]
        # Bands with fixed edges need no quantiles.
        bands = 0 if isinstance(settings.bands, list) else settings.bands
        asked_for = "bands" in settings.model_fields_set
        return Scale(column, False, bands if asked_for else settings.max_groups, bands, 1e300)

    def _fixed_edges(self, column: str) -> list[float]:
        settings = self._settings.get(column)
        return settings.bands if settings and isinstance(settings.bands, list) else []

    def _find_bins(self) -> None:
        if scales := [scale for scale in self.scales if scale.bins]:
            bins = self._engine.select("fairness/bins", units=self._units, scales=scales)
            for experiment_no, scale, low, high in _sorted_rows(bins):
                self.ranges[scales[scale].column, experiment_no].append((low, high))

    def _find_largest(self) -> None:
        if limits := [(column, self._settings[column].max_groups) for column in self._texts]:
            rows = self._engine.select(
                "fairness/largest_groups", units=self._units, attributes=limits
            )
            for experiment_no, attribute, name, found in _sorted_rows(rows):
                self._kept[self._texts[attribute], experiment_no].append(name)
                self._found[self._texts[attribute], experiment_no] = found


def merging_note(title: str, kept: int, merged: int) -> str:
    return f"{title} keeps its {kept} largest groups; {OTHER} merges the remaining {merged:,}."


def _sorted_rows(table: pd.DataFrame) -> list[tuple]:
    return sorted(table.itertuples(index=False, name=None))


def _number(value: float, digits: int = 12) -> str:
    return f"{value:.0f}" if value == round(value) and abs(value) < 1e15 else f"{value:.{digits}g}"
