"""Joins entries to unit values: each analysed unit's totals, by its experiment's rule."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from datetime import date, timedelta
from functools import partial
from itertools import compress
from typing import NamedTuple, Self

import pandas as pd
import pyarrow as pa

from ineq_core.audit.experiment import Window
from ineq_core.audit.strata import Design
from ineq_core.config import WindowRule
from ineq_core.warehouse.engine import AtHand, Engine
from ineq_core.warehouse.entries import Part
from ineq_core.warehouse.sources import MetricColumn, SeriesColumn, Sources
from ineq_core.warehouse.templates import Sql, union
from ineq_core.warehouse.unit_values import keep_unit_values

# This keeps a row within Postgres's 8 kB: power_sums.sql has 40 columns for each series.
MAX_SERIES = 24
# Cells times series. DuckDB cannot put a few very wide cells on disk, so they must fit in memory.
MAX_CELL_SERIES = 240_000
# So large a share of quiet entries repays a second join for the others.
MOSTLY = 0.7
_SAMPLE = 1000

Batch = list[list[SeriesColumn]]
"""The series of each of some metrics, which share their statements."""


class Start(NamedTuple):
    """From when an experiment's units count: each from its entry, or all from `opens`."""

    opens: date
    from_entry: bool
    history_closes: Window | None = None
    history_days: int = 0

    @classmethod
    def of(cls, design: Design, window: WindowRule, history_days: int) -> Self:
        start, from_entry = design.experiment.start, design.counts_from_entry(window)
        return cls(start, from_entry, design.history_closes if history_days else None, history_days)

    @property
    def history_bounds(self) -> set[date]:
        closes = self.history_closes.dates if self.history_closes else []
        return {*closes, *(day - timedelta(self.history_days) for day in closes)}


def batches(metrics: Iterable[MetricColumn], cells: int = 1) -> Iterator[Batch]:
    """Sums share a batch if they count the same days, and are capped and adjusted alike."""
    alike: dict[object, list[SeriesColumn]] = defaultdict(list)
    for metric in metrics:
        key = metric.window, metric.settings.days, metric.own_caps, metric.adjust
        alike[key if metric.settings.adds_up else metric.name] += metric.series
    width = min(MAX_SERIES, max(MAX_CELL_SERIES // max(cells, 1), 4))
    for series in alike.values():
        for first in range(0, len(series), width):
            by_metric = defaultdict(list)
            for each in series[first : first + width]:
                by_metric[each.metric.name].append(each)
            yield list(by_metric.values())


def _span(days: Collection[date]) -> Window:
    return Window(min(days), max(days))


class EntryValues:
    """The series of a batch, for experiments whose windows end on the same day."""

    def __init__(
        self,
        engine: Engine,
        sources: Sources,
        parts: list[Part],
        starts: Mapping[int, Start],
        last: date,
        batch: Batch,
        *,
        site: bool = False,
        caps: pd.DataFrame | None = None,
    ) -> None:
        """Without the `site`, only these entries' facts are totalled.

        `caps` has a row for each experiment and a column for each series, in place of percentiles.
        """
        self._engine, self._starts = engine, starts
        self.series = [each for series in batch for each in series]
        self._metrics = [series[0].metric for series in batch]
        days = self.series[0].metric.settings.days
        self._last_entry = last - timedelta((days or 1) - 1)
        late = any(start.from_entry for start in starts.values())
        opening = {start.opens for start in starts.values()}
        self.openings = _span(opening)
        self._window = Window(self.openings.first, last)
        asked = self._window.dates if late else opening
        bounds = {day for start in starts.values() for day in start.history_bounds}

        self._made: list[AtHand] = []

        def totals(asked: Collection[date], first_days: int | None = None) -> list[Sql]:
            kind = last, first_days, [part.share for part in parts]
            covers: set[object] = {*asked, *(metric.name for metric in self._metrics)}
            for each in [] if site else engine.at_hand:
                if each.kind == kind and each.covers >= covers:
                    return each.tables
            keep = partial(keep_unit_values, engine, sources, self._metrics, asked, last)
            tables = engine.side_by_side(
                lambda part: keep(
                    first_days=first_days, share=part.share, only=None if site else part.rows
                ),
                parts,
            )
            self._made.append(AtHand(kind, covers, tables))
            return tables

        self.history = bool(bounds)
        self.calendar = site and bool(late or days)
        """Whether the rows have calendar totals apart from their own."""
        self._own = totals(asked, first_days=days) if days else []
        self.over_calendar = self._own
        """For each part, the unit values that run to the window's end."""
        if site or bounds or not days:
            self.over_calendar = totals({*asked, *bounds})
        self._own = self._own or self.over_calendar
        self.separable = self.calendar and not days
        """Whether a unit that was quiet until its entry has the same total by both rules."""
        self._late = bool(late or days)
        self.faulty = {metric.name for metric in self._metrics}
        """The metrics that may have a total that cannot be used."""
        self._entries = [part.rows for part in parts]
        self._loaded: list[Sql] = []
        self._cap(pd.DataFrame() if caps is None else caps)
        if caps is None and self.series[0].metric.own_caps:
            found = engine.select("caps", series=self.series, entry_values=self.rows())
            self._cap(found.set_index("experiment_no").set_axis(self._names, axis=1))

    @property
    def _names(self) -> list[str]:
        return [each.name for each in self.series]

    def survey(self) -> None:
        """One cheap pass, after which `history` and `faulty` hold only what the facts bear out."""
        shared = {"metrics": self._metrics, "openings": self.openings}
        found = self._engine.side_by_side(
            lambda table: self._engine.fetch("survey", unit_values=table, **shared).rows[0],
            {*self._own, *self.over_calendar},
        )
        any_history, *faulty = map(any, zip(*found, strict=True))
        self.history &= any_history
        self.faulty = {metric.name for metric in compress(self._metrics, faulty)}

    def mostly_quiet(self) -> bool:
        """By a rough sample, which decides only how the sums are taken."""
        tables = {"entries": self._entries[0], "unit_values": self.over_calendar[0]}
        [[quiet]] = self._engine.fetch(
            "quiet_share", experiments=self.experiments, sample=_SAMPLE, **tables
        ).rows
        return bool(quiet and quiet > MOSTLY)

    def of_part(
        self,
        number: int,
        entries: Sql | None = None,
        calendar: bool = False,
        quiet: bool | None = None,
    ) -> Sql:
        """The subquery entry_values.sql. `entries` are the part's, with further columns.

        If `separable`, it can be of only the `quiet` units or, with the `calendar`, only the rest.
        """
        engine, starts = self._engine, self._starts.values()
        days = engine.subquery(
            "entry_days",
            entries=entries or self._entries[number],
            experiments=self.experiments,
            metrics=self._metrics,
            history=self.history,
        )
        # Most histories end at the start, and what a unit has from there on is already at hand.
        after_history = "calendar" if calendar else "own"
        early = any(each.history_closes != (each.opens,) * 2 for each in starts)
        if early or (self._late and not calendar and not quiet):
            after_history = "afterwards"
        ends = [(day, each.history_days) for each in starts for day in each.history_closes or ()]
        totals = engine.subquery(
            "entry_totals",
            entry_days=engine.computed_once(days),
            unit_values=self._own[number],
            calendar_values=self.over_calendar[number],
            calendar=calendar,
            quiet=quiet,
            after_history=after_history if self.history else None,
            metrics=self._metrics,
            series=self.series,
            faulty=self.faulty,
            window=self._window,
            openings=self.openings,
            histories=ends and _span([day - timedelta(length) for day, length in ends]),
            histories_end=ends and _span([day for day, _ in ends]),
            last_entry=self._last_entry,
        )
        values = engine.subquery(
            "entry_values",
            entry_totals=engine.computed_once(totals),
            series=self.series,
            prefixes=["", *"c" * calendar, *"h" * self.history],
        )
        return engine.computed_once(values)

    def rows(self) -> Sql:
        return union(map(self.of_part, range(len(self._entries))))

    def drop(self, for_dives: bool = False) -> None:
        """`for_dives`, the unit values stay at hand for as long as the engine."""
        if for_dives:
            self._engine.at_hand += self._made
        else:
            self._engine.drop(*(table for each in self._made for table in each.tables))
        self._engine.drop(*self._loaded)

    def _cap(self, caps: pd.DataFrame) -> None:
        self.caps = caps.reindex(list(self._starts), columns=self._names).astype(float)
        columns = {
            "experiment_no": pa.array(list(self._starts), pa.int32()),
            "opens": [start.opens for start in self._starts.values()],
            "from_entry": [start.from_entry for start in self._starts.values()],
        }
        if self.history:
            closes = (start.history_closes for start in self._starts.values())
            columns["history_closes"] = [each and each.last for each in closes]
            days = [start.history_days for start in self._starts.values()]
            columns["history_days"] = pa.array(days, pa.int32())
        for each in self.series:
            if each.metric.own_caps:
                cap = pa.array(self.caps[each.name], from_pandas=True)
                columns[f"{each.metric.name}_cap"] = cap
            elif each.metric.cap:
                self.caps[each.name] = each.metric.cap
        self.experiments = self._engine.load("experiments", pa.table(columns))
        self._loaded.append(self.experiments)
