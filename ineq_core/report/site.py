"""The whole site over time: is it getting more unequal, and did the launches do that?"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import date
from typing import Self

import numpy as np

from ineq_core.audit.experiment import Window
from ineq_core.audit.ledger import Entry, Ledger
from ineq_core.audit.model import Estimate, Row
from ineq_core.audit.trend import Grain, SiteIndex
from ineq_core.config import Series
from ineq_core.errors import counted
from ineq_core.report.charts import legend, thin_labels
from ineq_core.report.formats import change, day, number
from ineq_core.report.plot import Axis, Line, Plot, Point, extent

METHOD = (
    "The index covers everyone who had joined, active or not, so seasons and growth move it too. "
    "Launches are picked for good results, which flatters their plain sum; the shrunken sum allows "
    "for that. Both assume that effects last and add up. Each was measured over its experiment's "
    "own days, so compare their direction with the trend's, and their size only roughly."
)
NO_LAUNCHES = "To see what launches add up to, name the variant in `shipped` of `experiments`."
_TREND = ("period", "grain", "metric", "epsilon", "n", "mean", "atkinson", "ci_low", "ci_high")
_ENTRY = ("experiment", "variant", "launched_on", "sitewide_delta", "std_error", "shrunken_delta")


def period_name(index: SiteIndex) -> str:
    return f"{index.period:%B %Y}" if index.grain == "month" else f"the week of {day(index.period)}"


def interval(estimate: Estimate) -> str:
    return f"{change(estimate.low)} to {change(estimate.high)}"


@dataclass(frozen=True)
class Course:
    """One metric at one epsilon."""

    series: Series
    indices: Sequence[SiteIndex]
    ledger: Ledger

    @property
    def sound(self) -> list[SiteIndex]:
        return [each for each in self.indices if each.sound]

    @property
    def comparable(self) -> list[SiteIndex]:
        """The sound periods that are as long as the last. A shorter month looks more unequal."""
        return [each for each in self.sound if each.window.days == self.sound[-1].window.days]

    @property
    def change(self) -> Estimate | None:
        alike = self.comparable
        return alike[-1].since(alike[0]) if alike[1:] else None

    @property
    def direction(self) -> str:
        if not self.change:
            return "not_audited"
        if not self.change.clear:
            return "no_evidence"
        return "increase" if (self.change.value or 0) > 0 else "decrease"

    @property
    def trend_sentence(self) -> str:
        subject = f"Inequality in {self.series.metric}"
        if not self.indices:
            return f"{subject} has no site-wide trend for these days."
        if not self.sound:
            return f"{subject} has no reliable figure for these days."
        first, last = (
            f"{i.atkinson:.4f} in {period_name(i)}" for i in (self.comparable[0], self.sound[-1])
        )
        if not self.change:
            return f"{subject} was {last}. No other period of that length has a reliable figure."
        moved = {"increase": "rose", "decrease": "fell"}.get(self.direction)
        return f"{subject} {moved or 'did not clearly change,'} from {first} to {last}."

    @property
    def mean_sentence(self) -> str:
        """A fall of the index is no good news by itself."""
        if not self.change:
            return ""
        first, last = (number(each.mean) for each in (self.comparable[0], self.sound[-1]))
        return f"The average went from {first} to {last}."

    @property
    def ledger_sentence(self) -> str:
        ledger, shrunken = self.ledger, self.ledger.shrunken
        if not ledger.entries:
            return ""
        left = len(ledger.entries) - len(ledger.counted)
        doubted = sum(bool(entry.doubt) for entry in ledger.counted)
        caveats = f" Not counted: {left:,}." * bool(left) + f" In doubt: {doubted:,}." * bool(
            doubted
        )
        end = self.sound[-1].window.last if self.sound else date.max
        if later := sum(entry.launched_on >= end for entry in ledger.counted):
            caveats += f" Too recent to show in the trend: {later:,}."
        if not ledger.counted:
            return f"No launch has a site-wide figure.{caveats}"
        effect = "raised it" if (shrunken.value or 0) > 0 else "lowered it"
        return (
            f"{counted(len(ledger.counted), 'launch', 'launches')} "
            f"{effect if shrunken.clear else 'did not clearly move it'}: {change(shrunken.value)} "
            f"in all (likely {interval(shrunken)}).{caveats}"
        )

    @property
    def gaps(self) -> dict[str, list[SiteIndex]]:
        """The periods that have no reliable figure, by cause."""
        found: dict[str, list[SiteIndex]] = {}
        # A source seldom begins on a period's first day.
        for each in self.indices[bool(self.sound and self.indices[0].doubt) :]:
            if not each.sound:
                found.setdefault(each.reason or f"In doubt: {each.doubt}", []).append(each)
        return found

    @property
    def plot(self) -> Plot | None:
        if not self.sound[1:]:
            return None
        points = [_point(each) for each in self.sound]
        lines: list[list[Point]] = []
        for n, each in enumerate(self.sound):
            if not n or self.sound[n - 1].window.closes != each.period:
                lines.append([])
            lines[-1].append(points[n])
        launches = [_mark(entry, points) for entry in self.ledger.entries]
        first = min(self.sound[0].period.toordinal(), *(p.x for p in points + launches))
        last = max(self.sound[-1].window.last.toordinal(), *(p.x for p in points + launches))
        x = _calendar(int(first), int(last))
        y = Axis.covering("The site's inequality index", extent(points), "{:g}".format, zero=False)
        return Plot(
            self.trend_sentence,
            x,
            y,
            lines=list(map(Line, lines)),
            marks=points + thin_labels(launches, x, y),
            moments=[point.x for point in launches],
            legend={shape: f"Launch: {name.lower()}" for shape, name in legend(launches).items()},
            height=210,
        )

    @property
    def total(self) -> Row:
        ledger, plain, shrunken = self.ledger, self.ledger.plain, self.ledger.shrunken
        return {
            **self.series._asdict(),
            "launches": len(ledger.counted),
            "not_counted": len(ledger.entries) - len(ledger.counted),
            "sitewide_delta": plain.value,
            "ci_low": plain.low,
            "ci_high": plain.high,
            "shrunken_delta": shrunken.value,
            "shrunken_ci_low": shrunken.low,
            "shrunken_ci_high": shrunken.high,
            "entries": [_fields(entry, _ENTRY) for entry in ledger.entries],
        }


@dataclass(frozen=True)
class Site:
    grain: Grain
    days: Window
    courses: Sequence[Course]

    @classmethod
    def of(
        cls,
        series: Sequence[Series],
        grain: Grain,
        days: Window,
        indices: Sequence[SiteIndex],
        entries: Sequence[Entry],
    ) -> Self:
        """Periods from before a metric was redefined cannot be compared, and are left out."""
        courses = []
        for each in series:
            own = [i for i in indices if i.key[1] == each and (i.n is not None or i.reason)]
            newest = max(own, key=lambda index: (index.seen_to, index.period), default=None)
            own = [index for index in own if newest and index.definition == newest.definition]
            ledger = Ledger([entry for entry in entries if (entry.metric, entry.epsilon) == each])
            if own or ledger.entries:
                courses.append(Course(each, own, ledger))
        return cls(grain, days, courses)

    @property
    def launched(self) -> bool:
        return any(course.ledger.entries for course in self.courses)

    @property
    def rows(self) -> list[Row]:
        """As in the view `site_trend`."""
        return [_fields(index, _TREND) for course in self.courses for index in course.indices]

    def title(self, course: Course) -> str:
        metric, epsilon = course.series
        several = sum(each.series.metric == metric for each in self.courses) > 1
        return metric + f", at epsilon {epsilon:g}" * several

    def sentences(self, course: Course) -> str:
        which = f"At epsilon {course.series.epsilon:g}: " * (
            self.title(course) != course.series.metric
        )
        parts = course.trend_sentence, course.ledger_sentence, course.mean_sentence
        return which + " ".join(filter(None, parts))


def _fields(value: SiteIndex | Entry, names: Sequence[str]) -> Row:
    row = asdict(value)
    return {name: row[name] for name in (*names, "reason", "doubt")}


def _point(index: SiteIndex) -> Point:
    middle = (index.period.toordinal() + index.window.last.toordinal()) / 2
    tip = f"{index.atkinson:.4f} in {period_name(index)}"
    return Point(middle, index.atkinson or 0, index.ci_low, index.ci_high, "period", tip=tip)


def _mark(entry: Entry, line: Sequence[Point]) -> Point:
    x = entry.launched_on.toordinal()
    return Point(
        x,
        float(np.interp(x, [point.x for point in line], [point.y for point in line])),
        shape=entry.verdict,
        label=entry.experiment if entry.verdict in ("increase", "decrease") else "",
        tip=f"{entry.experiment}, {day(entry.launched_on)}: {change(entry.sitewide_delta)}",
        experiment=entry.experiment,
    )


def _calendar(first: int, last: int) -> Axis:
    """With ticks on Mondays, or over a longer time on the first days of months."""
    days = [date.fromordinal(number) for number in range(first, last + 1)]
    if len(days) < 90:
        ticks = {each: day(each)[:-5] for each in days if each.weekday() == 0}
    else:
        ticks = {each: f"{each:%b ’%y}" for each in days if each.day == 1}
    kept = list(ticks.items())[:: len(ticks) // 15 + 1]
    return Axis("", first, last, {float(each.toordinal()): text for each, text in kept})
