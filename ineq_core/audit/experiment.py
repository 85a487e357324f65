"""An experiment as its owner declared it, seen from one day."""

from collections.abc import Iterable
from datetime import date, timedelta
from functools import cached_property
from typing import NamedTuple

from pydantic import BaseModel

from ineq_core.errors import InputError

ALL = "(all)"
MISSING = "(missing)"
EARLIEST = date(1900, 1, 1)


class Window(NamedTuple):
    first: date
    last: date

    @property
    def days(self) -> int:
        return (self.last - self.first).days + 1

    @property
    def closes(self) -> date:
        return self.last + timedelta(days=1)

    @property
    def dates(self) -> list[date]:
        return [self.first + timedelta(number) for number in range(self.days)]


class Weight(NamedTuple):
    segment: str | None
    since: date | None
    arm: int
    weight: float


class Experiment(BaseModel, frozen=True):
    name: str
    as_of: date
    start: date
    end: date | None = None
    assigned_from: date = EARLIEST
    """The first day whose assignments count."""
    first_start: date | None = None
    """For a restart, when the first run of its name began."""
    previous_end: date | None = None
    """For a restart, the last day of the run before it."""
    owner: str | None = None
    description: str | None = None
    traffic: float = 1.0
    variants: list[str] = []
    """Control first. A variant's position here is its arm."""
    weights: list[Weight] = []
    weights_confirmed: bool = True
    """If not, they are placeholders, and the sample ratio is not tested."""
    unit_type: str | None = None
    """None is the project's own."""
    roles: dict[str, str] = {}
    """Its metrics, each `primary` or a `guardrail`. With none, it has all of the project's."""
    unassigned: bool = False
    """It is a campaign with no assignments, whose audience is all of `units`."""
    problem: str | None = None
    """Why the metadata cannot be used, with the fix."""

    @cached_property
    def window(self) -> Window:
        return Window(self.start, min(self.end or self.as_of, self.as_of))

    @property
    def final(self) -> bool:
        return self.end is not None and self.end <= self.as_of

    @property
    def campaign(self) -> bool:
        """With no control, it has only its offers to audit."""
        return len(self.variants) == 1 and not self.problem

    def require_control(self, for_what: str) -> None:
        if self.campaign:
            raise InputError(
                f"'{self.name}' is a campaign, and {for_what} needs a control to compare with. "
                "`ineq report` shows its fairness indices."
            )

    def has(self, metric: str) -> bool:
        return not self.campaign and (metric in self.roles or not self.roles)

    @cached_property
    def ramps(self) -> list[date]:
        """The days of the window on which weights change. Phase k begins with the k-th."""
        days = {row.since for row in self.weights if row.since}
        return sorted(day for day in days if self.start < day <= self.window.last)

    @cached_property
    def declared_segments(self) -> list[str]:
        return sorted({row.segment for row in self.weights if row.segment})

    def shares(self, segment: str | None, phase: int) -> tuple[float, ...] | None:
        """Each arm's share of new units, or None for a segment that nothing declares.

        A weight holds until a later row for the same variant replaces it. A segment follows the
        rows with no segment until it has its own.
        """
        day = self.ramps[phase - 1] if phase else self.start
        own, shared = ([row for row in self.weights if row.segment == s] for s in (segment, None))
        if not (own or shared):
            return None
        day = max(day, min(row.since or date.min for row in own + shared))
        weights = [0.0] * len(self.variants)
        for row in _in_force(own, day) or _in_force(shared, day):
            weights[row.arm] = row.weight
        return tuple(round(weight / (sum(weights) or 1), 12) for weight in weights)


def _in_force(rows: list[Weight], day: date) -> list[Weight]:
    started = (row for row in rows if (row.since or date.min) <= day)
    return sorted(started, key=lambda row: row.since or date.min)


def plain(label: str) -> str:
    """A label without the differences that people do not mean: letter case and outer spaces."""
    return label.strip().casefold()


def declared_name(label: str, declared: Iterable[str]) -> str | None:
    """The declared name that a logged label means, unless that is none or ambiguous."""
    alike = [name for name in declared if plain(name) == plain(label)]
    if label in alike:
        return label
    return alike[0] if len(alike) == 1 else None
