"""Turns the rows of the metadata sources into experiments, each sound or with a problem."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import date, timedelta
from itertools import chain
from typing import NamedTuple

from ineq_core.audit.experiment import (
    ALL,
    EARLIEST,
    MISSING,
    Experiment,
    Weight,
    declared_name,
    plain,
)
from ineq_core.errors import listing, suggestion

MAX_VARIANTS = 256
MAX_RAMPS = 1000
# Lists of units are often drawn ahead of the start.
DAYS_AHEAD = 7
_YES, _NO = ("true", "t", "yes", "y", "1"), ("false", "f", "no", "n", "0")

Row = Mapping[str, str | None]


class _Unusable(Exception):
    pass


class _Run(NamedTuple):
    first: date
    last: date
    rows: list[Row]


class Catalogue:
    def __init__(
        self,
        experiments: Iterable[Row],
        variants: Iterable[Row],
        roles: Iterable[Row] = (),
        kinds: Mapping[str, list[str]] | None = None,
        has_offers: bool = False,
    ) -> None:
        """`roles` are the rows of `experiment_metrics`.

        `kinds` has the metrics of each unit type, the project's own first.
        """
        self._roles, self._kinds = _by_experiment(roles), kinds or {"user": []}
        self._has_offers = has_offers
        self._experiments, self._variants = _by_experiment(experiments), _by_experiment(variants)

    @property
    def names(self) -> list[str]:
        return sorted(self._experiments)

    @property
    def has_variants(self) -> bool:
        return any(self._variants.values())

    def due(self, as_of: date, late_days: int) -> list[Experiment]:
        """Those that have started by this day, and ended no more than `late_days` before it."""
        return [
            self.experiment(name, as_of)
            for name in self.names
            if any(
                run.first <= as_of and run.last >= as_of - timedelta(late_days)
                for run in self._runs(name)
            )
        ]

    def ended(self, first: date, last: date) -> list[Experiment]:
        """The runs that ended in this range, each as of its end, the earliest first."""
        ends = ((run.last, name) for name in self.names for run in self._runs(name))
        return [self.experiment(name, end) for end, name in sorted(ends) if first <= end <= last]

    def _runs(self, name: str) -> list[_Run]:
        """Rows with separate dates are restarts. Those that overlap can only be one run."""
        runs: list[_Run] = []
        for row in sorted(self._experiments[name], key=lambda row: (span(row), str(row))):
            first, last = span(row)
            if runs and first <= runs[-1].last:
                runs[-1] = _Run(runs[-1].first, max(last, runs[-1].last), [*runs[-1].rows, row])
            else:
                runs.append(_Run(first, last, [row]))
        return runs

    def experiment(self, name: str, as_of: date) -> Experiment:
        """Its newest run that has started by this day, or else its first."""
        runs = self._runs(name)
        *earlier, (first, last, rows) = [run for run in runs if run.first <= as_of] or runs[:1]
        row = rows[0]
        names = sorted({variant["variant"] or "" for variant in self._variants[name]} - {""})
        campaign = len(names) == 1 and self._has_offers
        control = declared_name(row["control"] or (names[0] if campaign else ""), names)
        draft = Experiment(
            name=name,
            as_of=as_of,
            start=as_of if first == date.min else min(first, as_of),
            end=None if last == date.max else last,
            owner=row["owner"],
            description=row["description"],
            variants=[control or MISSING, *(other for other in names if other != control)],
        )
        try:
            _check_rows(rows, names, control, campaign)
            weights = _weights(self._variants[name], draft.variants)
            kind = _unit_type(row, list(self._kinds))
            draft = draft.model_copy(update={"unit_type": kind})
            found = {
                "traffic": _traffic(row),
                "weights": weights,
                "roles": {} if campaign else self._own_roles(name, kind),
                "weights_confirmed": all(map(_confirmed, rows)),
                "assigned_from": _assigned_from(row, draft, earlier),
                "first_start": max(earlier[0].first, EARLIEST) if earlier else None,
                "previous_end": max((run.last for run in earlier), default=None),
            }
            return draft.model_copy(update=found)
        except _Unusable as problem:
            variants = draft.variants if 1 < len(draft.variants) <= MAX_VARIANTS else [MISSING] * 2
            return draft.model_copy(update={"problem": str(problem), "variants": variants})

    def _own_roles(self, name: str, kind: str | None) -> dict[str, str]:
        """Among several unit types they are spelt out, so that it never has another's metric."""
        roles = _roles(self._roles[name], list(chain(*self._kinds.values())))
        if len(self._kinds) == 1:
            return roles
        kind = kind or next(iter(self._kinds))
        if foreign := [metric for metric in roles if metric not in self._kinds[kind]]:
            raise _Unusable(
                f"`experiment_metrics` gives it {listing(foreign)}, whose unit_type is not its "
                f"own, '{kind}'. Remove that row, or correct a unit_type."
            )
        if not self._kinds[kind]:
            raise _Unusable(f"No metric has its unit_type, '{kind}'. Add one to the project file.")
        return roles or dict.fromkeys(self._kinds[kind], "guardrail")


def _unit_type(row: Row, kinds: list[str]) -> str | None:
    """None is the project's own."""
    given = (row.get("unit_type") or "").strip() or kinds[0]
    if (kind := declared_name(given, kinds)) is None:
        raise _Unusable(
            f"Its unit_type is '{given}', and the project file has {listing(kinds)}. Declare it "
            "under unit_types; or, if it is the project's own kind of unit, as its unit_type."
        )
    return None if kind == kinds[0] else kind


def _by_experiment(rows: Iterable[Row]) -> dict[str, list[Row]]:
    grouped = defaultdict(list)
    for row in rows:
        if any(row.values()):
            grouped[row["experiment"] or MISSING].append(row)
    return grouped


def _day(row: Row, column: str) -> date | None:
    text = (row[column] or "").strip()
    if text in ("", "infinity", "-infinity"):
        return None
    try:
        return date.fromisoformat(text[:10])
    except ValueError:
        raise _Unusable(f"{column} is not a date. Write it as YYYY-MM-DD.") from None


def span(row: Row) -> tuple[date, date]:
    """The days on which a row is audited. Unreadable dates widen it, so that they get reported."""

    def readable(column: str, otherwise: date) -> date:
        try:
            return _day(row, column) or otherwise
        except _Unusable:
            return otherwise

    days = readable("start_date", date.min), readable("end_date", date.max)
    return min(days), max(days)


def _number(row: Row, column: str) -> float:
    try:
        return float(row[column] or "nan")
    except ValueError:
        return math.nan


def _shown(number: float) -> str:
    """A cell that is not what it should be may hold anything, so only small numbers are quoted."""
    return f"{number:g}" if abs(number) < 1e6 else "no usable number"


def _check_rows(rows: list[Row], names: list[str], control: str | None, campaign: bool) -> None:
    row = rows[0]
    if not row["experiment"]:
        raise _Unusable("A row of `experiments` has no name. Name it or remove it.")
    design = "start_date", "end_date", "control", "traffic", "assigned_from", "unit_type"
    if differing := [name for name in design if any(r.get(name) != row.get(name) for r in rows)]:
        raise _Unusable(
            f"`experiments` has {len(rows)} rows for it, which differ in {', '.join(differing)}. "
            "Keep one; or, for a restart, end each run before the next starts."
        )
    start, end = _day(row, "start_date"), _day(row, "end_date")
    if start is None:
        raise _Unusable("start_date is empty. Fill it in, or leave drafts out of `experiments`.")
    if start < EARLIEST:
        raise _Unusable(f"start_date {start} is before {EARLIEST}. Correct it.")
    if end and end < start:
        raise _Unusable(f"end_date {end} is before start_date {start}. Correct one of them.")
    if not (campaign or 2 <= len(names) <= MAX_VARIANTS):
        raise _Unusable(
            f"`variants` declares {len(names)} variants for it. Declare from 2 to {MAX_VARIANTS}; "
            "or one, for a campaign, which needs the `offers` source."
        )
    if control is None:
        given = row["control"] or ""
        raise _Unusable(f"Its control is not in `variants`. {suggestion(given, names)}")


def _assigned_from(row: Row, experiment: Experiment, earlier: list[_Run]) -> date:
    day = _day(row, "assigned_from") or experiment.start - timedelta(DAYS_AHEAD)
    if experiment.end and day > experiment.end:
        raise _Unusable(f"assigned_from {day} is after end_date {experiment.end}. Correct it.")
    return max(day, EARLIEST, *(run.last + timedelta(1) for run in earlier))


def _traffic(row: Row) -> float:
    traffic = _number(row, "traffic") if row["traffic"] else 1.0
    if not 0 < traffic <= 1:
        raise _Unusable(f"traffic is {_shown(traffic)}. Give a share above 0 and at most 1.")
    return traffic


def _confirmed(row: Row) -> bool:
    given = plain(row.get("weights_confirmed") or "true")
    if given not in (*_YES, *_NO):
        raise _Unusable("weights_confirmed is neither true nor false. Correct it.")
    return given in _YES


def _roles(rows: list[Row], metrics: list[str]) -> dict[str, str]:
    roles: dict[str, str] = {}
    for row in sorted(rows, key=str):
        given, role = row["metric"] or "", plain(row["role"] or "") or "guardrail"
        metric = declared_name(given, metrics)
        if metric is None:
            raise _Unusable(
                f"`experiment_metrics` gives it the metric '{given}', which the project file "
                f"lacks. {suggestion(given, metrics)}"
            )
        if role not in ("primary", "guardrail"):
            raise _Unusable(f"The role of {metric} is '{row['role']}'. Give primary or guardrail.")
        if roles.setdefault(metric, role) != role:
            raise _Unusable(f"{metric} has both roles in `experiment_metrics`. Keep one.")
    return roles


def _weights(rows: list[Row], variants: list[str]) -> list[Weight]:
    weights: dict[tuple[str | None, date | None, int], float] = {}
    for row in sorted(rows, key=str):
        variant, weight = row["variant"], _number(row, "weight")
        if not variant:
            raise _Unusable("One of its rows in `variants` has no variant. Name it or remove it.")
        if not 0 <= weight < 1e100:
            raise _Unusable(
                f"The weight of '{variant}' is {_shown(weight) if row['weight'] else 'empty'}. "
                "Give a number, 0 or more."
            )
        segment = None if plain(row["segment"] or "") in ("", ALL) else row["segment"]
        key = segment, _day(row, "valid_from"), variants.index(variant)
        if weights.setdefault(key, weight) != weight:
            raise _Unusable(
                f"'{variant}' has two weights, {weights[key]:g} and {weight:g}. "
                "Keep one, or tell them apart with segment or valid_from."
            )
    if not any(weights.values()):
        raise _Unusable("All its weights are 0. Give the split that it ran with.")
    if len({since for _, since, _ in weights}) > MAX_RAMPS:
        raise _Unusable(f"Its weights change on more than {MAX_RAMPS:,} days, which is the limit.")
    return [Weight(*key, weight) for key, weight in weights.items()]
