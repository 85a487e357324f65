"""Whether the metrics' sources hold each day of a window, once and whole."""

from collections.abc import Iterator
from datetime import date, timedelta
from functools import cache

import numpy as np
import pandas as pd

from ineq_core.audit.experiment import Window
from ineq_core.audit.measured import Fault, Measurement, of_metrics, problems
from ineq_core.config import Project
from ineq_core.errors import counted, listing
from ineq_core.stats import volume
from ineq_core.stats.sums import Floats

DAYS = ["metric", "day", "logged", "complete", "loaded_again"]
"""The rows of each metric's source on a day, those with an id, and whether they are in it twice."""
LOADS = ["metric", "undated", "before", "after"]
"""The share of a source's rows with no day; the rows of the days counted, around the sums."""

TOLERATED = 0.03
"""The share of a window's rows that may be missing or repeated. One day in a month is more."""
# Late rows trickle in at any time. A load is at least this share of a day.
_A_LOAD = 0.1


def with_pattern(window: Window) -> Window:
    return Window(window.first - timedelta(volume.PATTERN_DAYS), window.last)


def daily_rows(days: pd.DataFrame, window: Window, column: str = "complete") -> Floats:
    found = dict(zip(days["day"], days[column], strict=True))
    return np.array([found.get(day, 0) for day in window.dates], float)


class Coverage:
    def __init__(
        self, project: Project, days: pd.DataFrame, loads: pd.DataFrame | None = None
    ) -> None:
        self._metrics = project.metrics
        self._days = {
            metric: days[days["metric"] == metric].to_dict("list") for metric in project.metrics
        }
        self._loads = {} if loads is None else loads.set_index("metric").to_dict("index")
        self._judged = cache(self._judge)

    def awaited(self, day: date) -> list[str]:
        """The metrics whose source does not yet have its usual rows for this day."""
        return [metric for metric in self._metrics if self._of(metric, Window(day, day), day).stale]

    def without_id(self, metric: str, window: Window) -> int:
        days = self._days[metric]
        return int((daily_rows(days, window, "logged") - daily_rows(days, window)).sum())

    def measure(self, window: Window, as_of: date, metrics: list[str]) -> Iterator[Measurement]:
        sources = {metric: self._of(metric, window, as_of) for metric in metrics}
        empty = [metric for metric, source in sources.items() if not source.rows.any()]
        yield problems(
            "empty_sources",
            empty,
            f"No data from {window.first} to {window.last} for: {{}}. Check the source's load.",
            "Every metric has rows in the window.",
        )._replace(metrics=empty)
        yield of_metrics(
            "coverage",
            {metric: [*each.faults, *self._unsettled(metric)] for metric, each in sources.items()},
            TOLERATED,
            "Mend the load, and run this date again.",
            "Every day has its usual rows, once.",
        )
        yield of_metrics(
            "freshness",
            {metric: source.stale for metric, source in sources.items()},
            volume.FEWEST_LOST - 1,
            "Run this date again once the day is loaded.",
            f"No metric lacks its usual rows for {window.last}.",
        )

    def _of(self, metric: str, window: Window, as_of: date) -> "_Source":
        """Metrics with one source share the work."""
        settings = self._metrics[metric]
        first = next(
            name
            for name, other in self._metrics.items()
            if (other.source, other.daily) == (settings.source, settings.daily)
        )
        return self._judged(first, window, as_of)

    def _judge(self, metric: str, window: Window, as_of: date) -> "_Source":
        return _Source(self._days[metric], window, as_of, self._metrics[metric].daily)

    def _unsettled(self, metric: str) -> Iterator[Fault]:
        if not (load := self._loads.get(metric)):
            return
        if share := load["undated"]:
            yield Fault(share, f"In the source of {{}}, {share:.1%} of the rows have no day.")
        before, after = load["before"], load["after"]
        if abs(after - before) > _A_LOAD * before / max(len(self._days[metric]["day"]), 1):
            change = f"from {before:,.0f} to {counted(after, 'row')}"
            yield Fault(1, f"The source of {{}} went {change} while it was being read.")


class _Source:
    """One source over one window. The days before and after it show its pattern."""

    def __init__(self, days: pd.DataFrame, window: Window, as_of: date, daily: bool) -> None:
        seen = with_pattern(Window(window.first, as_of))
        rows, opens = daily_rows(days, seen), volume.PATTERN_DAYS
        own = slice(opens, opens + window.days)
        usual, regular = volume.shortfall(rows, opens, as_of.weekday())
        self._dates, self.rows, self._usual = np.array(window.dates), rows[own], usual[own] * daily
        self._again = daily_rows(days, window, "loaded_again") > 0
        self.faults = list(self._faults())
        self.stale = self._stale(daily and regular and window.last == as_of)

    def _faults(self) -> Iterator[Fault]:
        short = self._usual > 0
        extra = self.rows[self._again].sum() / 2
        whole = np.maximum(self._usual, self.rows).sum() - extra
        if short.any():
            found, usual = self.rows[short].sum(), self._usual[short].sum()
            hint = " If days without rows are normal, set the metric's daily to false."
            yield Fault(
                (usual - found) / whole,
                f"The source of {{}} has {counted(found, 'row')} for {self._named(short)}, "
                f"where about {usual:,.0f} are usual.{hint * (not found)}",
            )
        if extra:
            days = self._named(self._again)
            yield Fault(extra / whole, f"The source of {{}} holds the rows of {days} repeatedly.")

    def _stale(self, regular: bool) -> list[Fault]:
        """Its size is the rows that are lacking at the window's end."""
        last, found, usual = self._dates[-1], self.rows[-1], self._usual[-1]
        if not (usual or (regular and not found)):
            return []
        lacking = (self._usual - self.rows)[volume.runs(self._usual > 0)[-1]].sum() if usual else 1
        newest = max(self._dates[self.rows > 0], default="none")
        cause = f"No rows for {last} in: {{}} (newest: {newest})."
        if found:
            cause = f"Only {counted(found, 'row')} of about {usual:,.0f} for {last} in: {{}}."
        return [Fault(lacking, cause)]

    def _named(self, days: volume.Mask) -> str:
        spans = (self._dates[run] for run in volume.runs(days))
        return listing(f"{span[0]}" + f" to {span[-1]}" * (len(span) > 1) for span in spans)
