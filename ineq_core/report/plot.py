"""The geometry of charts. Positions are percentages, so text keeps its size at any width."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple, Self

Labeller = Callable[[float], str]

WIDTHS = (100, 140, 200, 260, 340, 460, 620, 800)
"""Of a chart, in pixels. A text is shown from the first at which it is clear of the others."""
LETTER = 7.4
"""Pixels, for a wide digit."""


@dataclass(frozen=True)
class Axis:
    title: str
    low: float
    high: float
    ticks: dict[float, str]

    @classmethod
    def covering(
        cls,
        title: str,
        values: Iterable[float | None],
        label: Labeller,
        steps: int = 4,
        zero: bool = True,
    ) -> Self:
        """With ticks at round numbers. With `zero`, sizes are not exaggerated."""
        known = [0.0] * zero + [value for value in values if value is not None]
        low, high = min(known), max(known)
        if high - low < 1e-9:
            low, high = low - 0.01, high + 0.01
        rough = (high - low) / steps
        power = 10 ** math.floor(math.log10(rough))
        step = next(power * size for size in (1, 2, 5, 10) if power * size >= rough * 0.9)
        first, last = -_end(-low / step), _end(high / step)
        ticks = {n * step: label(n * step) for n in range(math.ceil(first), math.floor(last) + 1)}
        return cls(title, first * step, last * step, ticks)

    def at(self, value: float) -> float:
        return round(100 * (value - self.low) / (self.high - self.low), 2)

    def labels(self) -> list[tuple[float, str, int]]:
        """Each tick's place, text and least width. Narrow charts keep every second or fourth."""
        values = sorted(self.ticks)
        apart = min((self.at(b) - self.at(a) for a, b in pairwise(values)), default=100)
        needed = 100 * (LETTER * max(map(len, self.ticks.values())) + 4) / apart
        origin = values.index(0) if 0 in values else len(values) - 1
        strides = (math.gcd(place - origin, 8) for place in range(len(values)))
        widths = (next((w for w in WIDTHS if w >= needed / n), WIDTHS[-1]) for n in strides)
        return [
            (self.at(value), self.ticks[value], 0 if value == values[origin] else width)
            for value, width in zip(values, widths, strict=True)
        ]

    def labels_leftward(self, value: float) -> bool:
        return self.at(value) > 60


class Point(NamedTuple):
    x: float
    y: float
    low: float | None = None
    high: float | None = None
    shape: str = "no_evidence"
    """A verdict, a kind, or for a bar `gain`, `loss` or `unsure`."""
    label: str = ""
    tip: str = ""
    experiment: str = ""
    """The mark links to this experiment's page."""
    label_from: int = 0
    """The least of WIDTHS at which the label is shown."""


class Line(NamedTuple):
    points: Sequence[Point]
    name: str = ""
    style: str = "solid"


@dataclass(frozen=True)
class Plot:
    summary: str
    """For those who cannot see it."""
    x: Axis
    y: Axis
    lines: Sequence[Line] = ()
    marks: Sequence[Point] = ()
    bars: Sequence[Point] = ()
    moments: Sequence[float] = ()
    """Values of x that get an upright line."""
    zone: tuple[float, float, str] | None = None
    """A shaded range of x, and its name."""
    legend: dict[str, str] = field(default_factory=dict)
    height: int = 190

    def down(self, value: float) -> float:
        return round(100 - self.y.at(value), 2)

    def path(self, line: Line) -> str:
        return self._joined((point.x, point.y) for point in line.points)

    def band(self, line: Line) -> str:
        """The outline of a line's intervals."""
        lows = [(p.x, p.low) for p in line.points if p.low is not None]
        highs = [(p.x, p.high) for p in line.points if p.high is not None]
        return self._joined(lows + highs[::-1])

    def _joined(self, corners: Iterable[tuple[float, float]]) -> str:
        return " ".join(f"{self.x.at(x)},{self.down(y)}" for x, y in corners)


class Interval(NamedTuple):
    label: str
    value: float | None
    low: float | None
    high: float | None
    shape: str
    text: str


@dataclass(frozen=True)
class Intervals:
    """Estimates, one under the other, on a shared axis."""

    x: Axis
    rows: Sequence[Interval]

    @classmethod
    def of(cls, title: str, rows: Sequence[Interval], label: Labeller) -> Self:
        values = (value for row in rows for value in (row.value, row.low, row.high))
        return cls(Axis.covering(title, values, label, steps=4), rows)


def _end(steps: float) -> float:
    """The next tick if that is near, and otherwise just a margin."""
    tick = math.ceil(steps - 1e-9)
    return tick if tick - steps < 0.5 else steps + 0.15


def extent(points: Iterable[Point]) -> list[float | None]:
    return [value for point in points for value in (point.y, point.low, point.high)]


def direction(low: float, high: float, lower_is_better: bool) -> str:
    """Whether an interval of a change lies on the better or the worse side of zero."""
    if low <= 0 <= high:
        return "unsure"
    return "gain" if (low > 0) != lower_is_better else "loss"
