"""Chooses and names an experiment's groups of an attribute.

No group under `min_units` gets a name, and no name gives away a unit's value.
"""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import count, pairwise
from typing import NamedTuple

import numpy as np

from ineq_core.audit.experiment import MISSING
from ineq_core.audit.model import OTHER
from ineq_core.config.fairness import CROSS, AttributeSettings
from ineq_core.errors import counted

INACTIVE = "none"
LARGEST_NUMBER = 1e300
"""Beyond this, an attribute is missing."""
EARLIER_BANDS = 4
# Three times 0.3 falls just short of 0.9, and belongs in the band that begins there.
_DIGITS = 13
_NUMBER = r"-?\d+(?:\.\d+)?(?:e[-+]\d+)?"
_BAND = re.compile(rf"under {_NUMBER}|({_NUMBER}) (?:to under {_NUMBER}|and over)")


class Slice(NamedTuple):
    """Neighbouring values of a number: the lowest, the highest, and the units that have them."""

    low: float
    high: float
    units: float


class Group(NamedTuple):
    """The units whose text is `name`, or whose number is from `low` to `high`."""

    name: str
    low: float = math.nan
    high: float = math.nan


@dataclass(frozen=True)
class Partition:
    """The named groups in reading order, numbered from 0. Other values are -1, and none is -2."""

    groups: Sequence[Group] = ()
    note: str | None = None
    """What was banded or merged."""
    missing: str = MISSING

    def name(self, group_no: int) -> str:
        return self.groups[group_no].name if group_no >= 0 else (self.missing, OTHER)[group_no]

    def place(self, group_no: int) -> int:
        """In reading order, `(other)` and then `(missing)` come last; no activity comes first."""
        if group_no >= 0 or self.name(group_no) == INACTIVE:
            return group_no
        return len(self.groups) - group_no


def of_texts(title: str, kept: Iterable[str], found: int) -> Partition:
    """`kept` are those of the `found` values that sql/groups/largest_values.sql names."""
    groups = [Group(name) for name in sorted(kept)]
    return Partition(groups, _merging_note(title, len(groups), found))


def of_numbers(
    title: str, slices: Sequence[Slice], settings: AttributeSettings, min_units: int
) -> Partition:
    """Each value where they are few, else about equally large bands. `slices` ascend."""
    assert isinstance(settings.bands, int)
    few = settings.bands if "bands" in settings.model_fields_set else settings.max_groups
    if len(slices) <= few and all(each.low == each.high for each in slices):
        values = [each.low for each in slices if each.units >= min_units]
        groups = list(map(Group, _written(values), values, values))
        return Partition(groups, _merging_note(title, len(groups), len(slices)))
    if sum(each.units for each in slices) < min_units:
        return Partition(note=_merging_note(title, 0, len(slices)))
    if edges := _edges(slices, settings.bands, min_units):
        note = f"{title} is cut into {len(edges) + 1} bands near its quantiles."
        return Partition(bands_at(edges).groups, note)
    return Partition([Group("any value", -math.inf, math.inf)])


def of_earlier_activity(slices: Sequence[Slice], min_units: int) -> Partition:
    """The units with none, and bands of the others."""
    if edges := _edges(slices, EARLIER_BANDS, min_units):
        lowest, *others = bands_at(edges).groups
        groups = [lowest._replace(name=f"above 0 and {lowest.name}"), *others]
    else:
        groups = [Group("some", 0, math.inf)]
    return Partition(groups, missing=INACTIVE)


def bands_at(edges: Sequence[float]) -> Partition:
    """The bands below, between and above these edges."""
    written = _written(edges, fewest_digits=_DIGITS)
    inner = [f"{low} to under {high}" for low, high in pairwise(written)]
    names = [f"under {written[0]}", *inner, f"{written[-1]} and over"]
    begins = [edge - abs(edge) * 10.0**-_DIGITS for edge in edges]
    ends = [math.nextafter(begin, -math.inf) for begin in begins]
    return Partition(list(map(Group, names, [-math.inf, *begins], [*ends, math.inf])))


def is_band(name: str) -> bool:
    return bool(_BAND.fullmatch(name))


def reading_order(name: str) -> tuple[int, float, str]:
    """A key that sorts an attribute's groups by their names alone."""
    band = _BAND.fullmatch(name)
    low = band[1] if band else name if re.fullmatch(_NUMBER, name) else None
    return {OTHER: 1, MISSING: 2}.get(name, 0), float(low or -math.inf), name


def without_small(
    title: str, bands: Partition, units: Mapping[int, float], min_units: int
) -> Partition:
    """`units` has the size of each group that has any, by its number."""
    found = [group_no for group_no in sorted(units) if group_no >= 0]
    groups = [bands.groups[group_no] for group_no in found if units[group_no] >= min_units]
    return Partition(groups, _merging_note(title, len(groups), len(found)))


def crossed(
    title: str,
    parts: Sequence[Partition],
    units: Mapping[tuple[int, ...], float],
    max_groups: int,
    min_units: int,
) -> tuple[dict[tuple[int, ...], str], str | None]:
    """The name of each combination of groups in `units`, in reading order, and a note.

    A crossing is missing where any of its parts is.
    """
    names = {}
    for numbers in sorted(units):
        each = [part.name(group_no) for part, group_no in zip(parts, numbers, strict=True)]
        names[numbers] = MISSING if MISSING in each else CROSS.join(each)
    found = sorted((key for key in names if names[key] != MISSING), key=lambda key: -units[key])
    kept = sum(units[key] >= min_units for key in found[:max_groups])
    return names | dict.fromkeys(found[kept:], OTHER), _merging_note(title, kept, len(found))


def _edges(slices: Sequence[Slice], bands: int, min_units: int) -> list[float]:
    """Where the second and later bands begin. Each band holds at least `min_units`.

    An edge is the roundest number among the units around its quantile, so it tells of none of them.
    """
    low, high = (np.array([_tidied(each[end]) for each in slices]) for end in (0, 1))
    units = np.array([each.units for each in slices], float)
    reached, total = units.cumsum(), units.sum()
    cuts = np.flatnonzero(high[:-1] < low[1:])
    if len(cuts) >= bands:
        # With many units on one value, the nearest cut may lie on either side of it.
        quantiles = np.arange(1, bands) * total / bands
        cuts = np.unique(cuts[np.abs(reached[cuts, None] - quantiles).argmin(axis=0)])
    leeway = max(min_units / 2, total / bands / 50)
    edges: list[float] = []
    for cut in cuts:
        first = np.searchsorted(reached, reached[cut] - leeway, "right")
        last = min(int(np.searchsorted(reached, reached[cut] + leeway)), len(slices) - 1)
        edge = _roundest(low[first], high[last], near=low[cut + 1])
        below = (low >= (edges[-1] if edges else -math.inf)) & (high < edge)
        if min(units[below].sum(), units[low >= edge].sum()) >= max(min_units, 1):
            edges.append(edge)
    return edges


def _roundest(above: float, up_to: float, near: float) -> float:
    """Of the numbers in this range that have the fewest digits, the one next to `near`."""
    low, high, wanted = (Decimal(repr(float(value))) for value in (above, up_to, near))
    steps = (Decimal(10) ** e for e in count(max(abs(low), abs(high)).adjusted() + 1, -1))
    step = next(step for step in steps if math.floor(low / step) < math.floor(high / step))
    multiple = min(max(round(wanted / step), math.floor(low / step) + 1), math.floor(high / step))
    return float(multiple * step)


def _tidied(value: float) -> float:
    return float(f"{value:.{_DIGITS}g}")


def _written(values: Sequence[float], fewest_digits: int = 6) -> list[str]:
    """With enough digits to tell them apart."""
    for digits in range(fewest_digits, 18):
        names = [
            f"{value:z.0f}" if value.is_integer() and abs(value) < 1e15 else f"{value:.{digits}g}"
            for value in map(float, values)
        ]
        if len(set(names)) == len(names):
            break
    return names


def _merging_note(title: str, kept: int, found: int) -> str | None:
    if kept == found:
        return None
    if not kept:
        return f"No group of {title} is large enough to name, so all are merged as {OTHER}."
    largest = counted(kept, "largest group") if kept > 1 else "largest group"
    return f"{title} keeps its {largest}; {OTHER} merges the remaining {found - kept:,}."
