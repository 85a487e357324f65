"""What the shipped experiments add up to, site-wide."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import NamedTuple

import numpy as np

from ineq_core.audit.experiment import declared_name, plain
from ineq_core.audit.metadata import span
from ineq_core.audit.model import Estimate, Flat, Row
from ineq_core.config import Series
from ineq_core.stats.contrast import Z_95
from ineq_core.stats.shrinkage import error_of_sum, shrink


class Launch(NamedTuple):
    """A run of an experiment, and the treatment that it rolled out."""

    experiment: str
    first: date
    last: date
    shipped: str


def launches(experiments: Iterable[Row]) -> list[Launch]:
    """To ship control is to launch nothing."""
    return [
        Launch(row["experiment"].strip(), *span(row), row["shipped"])
        for row in experiments
        if row["experiment"]
        and plain(row["shipped"] or "") not in ("", plain(row["control"] or ""))
    ]


@dataclass(frozen=True)
class Entry(Flat):
    """One launch, in one metric and epsilon. It has numbers or a reason."""

    experiment: str
    launched_on: date
    metric: str
    epsilon: float
    variant: str | None = None
    as_of: date | None = None
    """Of its last audit."""
    verdict: str = "not_audited"
    reason: str | None = None
    doubt: str | None = None
    sitewide_delta: float | None = None
    std_error: float | None = None
    shrunken_delta: float | None = None
    own_variance: float | None = None
    shared_error: float | None = None
    compared_with: int | None = None
    """The audited treatments that it was shrunk towards."""

    @property
    def counted(self) -> bool:
        return self.sitewide_delta is not None


@dataclass(frozen=True)
class Ledger:
    """Some entries of one metric and epsilon."""

    entries: Sequence[Entry]

    @property
    def counted(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.counted]

    @property
    def plain(self) -> Estimate:
        return self._sum("sitewide_delta", math.hypot(*self._column("std_error")))

    @property
    def shrunken(self) -> Estimate:
        error = error_of_sum(self._column("own_variance"), self._column("shared_error"))
        return self._sum("shrunken_delta", error)

    def _column(self, name: str) -> np.ndarray:
        return np.array([getattr(entry, name) for entry in self.counted], float)

    def _sum(self, name: str, error: float) -> Estimate:
        if not self.counted:
            return Estimate(None, None, None)
        total = float(self._column(name).sum())
        return Estimate(total, total - Z_95 * error, total + Z_95 * error)


def entries(
    launches: Iterable[Launch], results: Sequence[Row], series: Sequence[Series], today: date
) -> list[Entry]:
    """`results` are the whole-experiment impacts of every run's last audit, shipped or not."""
    by_name = defaultdict(list)
    for row in results:
        by_name[row["experiment"]].append(row)
    found = [
        pair
        for launch in launches
        for pair in _entries(launch, by_name[launch.experiment], series, today)
    ]
    done = [entry for entry, row in found if row is None]
    for each in series:
        own = [(entry, row) for entry, row in found if row and _series(row) == each]
        done += _shrunken(own, [row for row in results if _series(row) == each and _usable(row)])
    return done


def _series(row: Row) -> Series:
    return Series(row["metric"], row["epsilon"])


def _usable(row: Row) -> bool:
    return row["sitewide_verdict"] != "not_audited" and row["sitewide_std_error"] is not None


def _entries(
    launch: Launch, results: list[Row], series: Sequence[Series], today: date
) -> Iterator[tuple[Entry, Row | None]]:
    """Each with its result, if that can be counted."""
    results = [row for row in results if launch.first <= row["last_day"] <= launch.last]
    as_of = max((row["as_of"] for row in results), default=None)
    results = [row for row in results if row["as_of"] == as_of]
    variant = declared_name(launch.shipped, {row["variant"] for row in results})
    day = launch.last if launch.last <= today else results[0]["last_day"] if results else today
    own = {_series(row): row for row in results if row["variant"] == variant}
    for each in series:
        entry, row = Entry(launch.experiment, day, *each, variant, as_of), own.get(each)
        if row and _usable(row):
            yield entry, row
            continue
        if row:
            reason = row["sitewide_reason"]
        elif not results:
            reason = "It has no audited result. Audit it with `ineq backfill`."
        elif variant is None:
            reason = "`shipped` names none of its audited treatments."
        else:
            reason = "Its last audit does not have this metric and epsilon."
        yield replace(entry, reason=reason), None


def _shrunken(launched: list[tuple[Entry, Row]], pool: list[Row]) -> Iterator[Entry]:
    if not launched:
        return
    places = {id(row): place for place, row in enumerate(pool)}
    deltas, errors = np.array([[r["sitewide_delta"], r["sitewide_std_error"]] for r in pool]).T
    found = shrink(deltas, errors, np.array([places[id(row)] for _, row in launched]))
    for (entry, row), (value, own, shared) in zip(
        launched, np.transpose(found).tolist(), strict=True
    ):
        yield replace(
            entry,
            verdict=row["sitewide_verdict"],
            doubt=row["doubt"],
            sitewide_delta=row["sitewide_delta"],
            std_error=row["sitewide_std_error"],
            shrunken_delta=value,
            own_variance=own,
            shared_error=shared,
            compared_with=len(pool),
        )
