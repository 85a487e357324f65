"""A judged audit as typed values, from stored rows or a file's alike. They decide nothing."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from datetime import date
from typing import Any, Generic, Literal, Self, TypeVar

from pydantic import BaseModel

from ineq_core.errors import plural_of

Value = TypeVar("Value")
Row = Mapping[str, Any]


class Rows(list[dict[str, Any]]):
    """Rows that know their columns, even if there are none."""

    def __init__(self, columns: Iterable[str], rows: Iterable[Row]) -> None:
        self.columns = list(columns)
        super().__init__({name: row[name] for name in self.columns} for row in rows)


"""A row of a table, with None for what does not exist."""
Scope = Literal["within", "sitewide"]
WindowRule = Literal["exposure", "calendar"]
Direction = Literal["higher", "lower"]

KINDS = ("data_quality", "increase", "group_loss", "disparity", "decrease")
"""Why an experiment is queued, the gravest first."""
GRAVITY = (*KINDS, "in_doubt", "not_audited", "no_evidence")
"""The verdicts on a whole audit."""
FLAGS = ("increase", "decrease")
PREFIXES: dict[Scope, str] = {"within": "", "sitewide": "sitewide_"}
"""How the flat tables name each scope's columns."""
OTHER = "(other)"
JOINED = "joined_on"
NEW, EXISTING = "new", "existing"
"""The groups of JOINED: the units that joined from the experiment's start on, and the others."""


class Part(BaseModel, frozen=True, allow_inf_nan=False):
    pass


class Arms(Part, Generic[Value]):
    control: Value
    treatment: Value


@dataclass(frozen=True)
class OfUnits:
    unit_type: str = field(default="user", kw_only=True)

    @property
    def users(self) -> str:
        """What its units are called."""
        return plural_of(self.unit_type)


@dataclass(frozen=True)
class Flat:
    """Its fields are columns of one table."""

    @classmethod
    def of(cls, row: Row) -> Self:
        """Only a field with a default may be missing, as it is from older evidence."""
        return cls(**{each.name: row[each.name] for each in fields(cls) if each.name in row})


@dataclass(frozen=True)
class Estimate:
    """With its unadjusted 95% interval."""

    value: float | None
    low: float | None
    high: float | None

    @property
    def clear(self) -> bool:
        """Its interval misses zero. A flag takes more than that."""
        return self.low is not None and self.high is not None and not self.low <= 0 <= self.high


@dataclass(frozen=True)
class Effect(Estimate):
    """A change of the index in one scope, and the verdict on it."""

    scope: Scope
    verdict: str
    reason: str | None
    p_value: float | None
    index: Arms[Any]
    worth: float | None

    @classmethod
    def of(cls, row: Row, scope: Scope) -> Self:
        prefix = PREFIXES[scope]
        delta, low, high, verdict, reason, p_value, worth = (
            row[prefix + name]
            for name in ("delta", "ci_low", "ci_high", "verdict", "reason", "p_value", "worth")
        )
        index = _arms(row, f"{prefix}atkinson")
        return cls(delta, low, high, scope, verdict, reason, p_value, index, worth)

    @property
    def flagged(self) -> bool:
        return self.verdict in FLAGS

    @property
    def audited(self) -> bool:
        return self.verdict != "not_audited"


@dataclass(frozen=True)
class Impact(OfUnits):
    """One treatment against control, in one segment, metric and epsilon."""

    segment: str
    variant: str
    metric: str
    epsilon: float
    window_rule: WindowRule | None
    """None for a file with no dates."""
    units: Arms[int]
    mean: Arms[Any]
    lift: Estimate
    within: Effect
    sitewide: Effect
    leading_scope: Scope
    """The one with the graver verdict."""
    equivalent: Arms[Any]
    users_lost: bool
    """Taking the mean and inequality together, treatment is worse off."""
    active_share: Arms[Any]
    driver: Literal["activity", "wider", "narrower"] | None
    """The larger part of the change: who is active at all, or the gap among those who are."""
    share_moved: float | None
    net_lift: Estimate
    """Of the equally distributed equivalent. Audits by the first release have no interval."""
    follows_mean: bool
    """It is flagged, but the change of level explains that. See `audit.level`."""
    delta_from_level: float | None
    quiet: bool
    """It follows the mean in a way that can hide no harm, and so is not mailed."""
    doubt: str | None
    """Why its data may not be whole. See `audit.doubt`."""
    rows_change: float | None
    """In the rows behind a unit's mean, maximum or ratio, if that alone could explain its flag."""
    direction: Direction | None
    """Which way is better. With none declared, `higher` is assumed."""
    giver_type: str | None
    """With `measured_over`, what was randomised. Its `unit_type` is then the receivers'."""

    @classmethod
    def of(cls, row: Row) -> Self:
        plain = "segment", "variant", "metric", "epsilon", "window_rule", "share_moved", "doubt"
        return cls(
            **{name: row[name] for name in (*plain, "leading_scope", "users_lost", "driver")},
            rows_change=row.get("rows_change"),
            giver_type=row.get("giver_type"),
            direction=row.get("direction"),
            unit_type=row.get("unit_type", cls.unit_type),
            units=_arms(row, "n"),
            mean=_arms(row, "mean"),
            lift=Estimate(row["lift"], row["lift_ci_low"], row["lift_ci_high"]),
            net_lift=Estimate(row["net_lift"], row["net_lift_ci_low"], row["net_lift_ci_high"]),
            follows_mean=bool(row["follows_mean"]),
            delta_from_level=row["delta_from_level"],
            quiet=row["quiet"],
            within=Effect.of(row, "within"),
            sitewide=Effect.of(row, "sitewide"),
            equivalent=_arms(row, "equivalent"),
            active_share=_arms(row, "active_share"),
        )

    @property
    def randomised(self) -> str:
        """What the units in its arms are called."""
        return plural_of(self.giver_type or self.unit_type)

    def effect(self, scope: Scope) -> Effect:
        return self.sitewide if scope == "sitewide" else self.within

    @property
    def lower_is_better(self) -> bool:
        return self.direction == "lower"

    @property
    def lead(self) -> Effect:
        return self.effect(self.leading_scope)

    @property
    def size(self) -> float:
        """What lists are ranked by."""
        return abs(self.sitewide.value or self.within.value or 0)


@dataclass(frozen=True)
class Gate:
    """Whether one treatment can ship."""

    variant: str
    gate: Literal["pass", "fail", "inconclusive"]
    reason: str

    @classmethod
    def of(cls, row: Row) -> Self:
        """From any of its impacts."""
        unknown = "Its audit is older than the gate. Audit it again."
        return cls(row["variant"], row["gate"] or "inconclusive", row["gate_reason"] or unknown)


@dataclass(frozen=True)
class Check(Flat, OfUnits):
    segment: str
    check_name: str
    passed: bool | None
    """None if it was not tested."""
    severity: str | None
    detail: str
    p_value: float | None
    observed: float | None

    @property
    def blocking(self) -> bool:
        return self.severity == "blocking"


@dataclass(frozen=True)
class FairnessIndex(Flat, OfUnits):
    """One group's index, or with no group a summary of them all."""

    variant: str
    attribute: str
    index_name: str
    family: str
    group_name: str | None
    window_rule: WindowRule | None
    n: int | None
    hidden: bool
    value: float | None
    ci_low: float | None
    ci_high: float | None
    noise: float | None
    verdict: str
    reason: str | None
    note: str | None
    queued: bool


@dataclass(frozen=True)
class GroupLift(Flat, OfUnits):
    """The change in one group's mean, and the verdict on whether that group lost."""

    variant: str
    metric: str
    attribute: str
    group_name: str
    window_rule: WindowRule | None
    share: float | None
    lift: float | None
    ci_low: float | None
    ci_high: float | None
    rest_lift: float | None
    detectable_loss: float | None
    """The smallest that this look would find four times in five."""
    verdict: str
    reason: str | None
    subject: str
    """Its finding's: the group, or for a band the attribute."""
    doubt: str | None
    direction: Direction | None = None

    @property
    def lost(self) -> bool:
        return self.verdict == "loss"

    @property
    def audited(self) -> bool:
        return self.verdict != "not_audited"


Evidence = Impact | Check | FairnessIndex | GroupLift


@dataclass(frozen=True)
class Finding:
    """What calls for a review, by its newest evidence."""

    kind: str
    subject: str
    scope: Scope
    holds: bool
    first_flagged: date
    as_of: date
    evidence: Evidence

    @classmethod
    def of(cls, row: Row) -> Self:
        """From a row of `findings` or of `review_queue`."""
        readers = {
            "data_quality": Check.of,
            "disparity": FairnessIndex.of,
            "group_loss": GroupLift.of,
        }
        read = readers.get(row["kind"], Impact.of)
        names = "kind", "subject", "scope", "holds", "first_flagged", "as_of"
        return cls(**{name: row[name] for name in names}, evidence=read(row["evidence"]))  # type: ignore[arg-type]


@dataclass(frozen=True)
class Headline:
    """An experiment's line in a list."""

    experiment: str
    verdict: str
    impact: Impact | None
    owner: str | None = None
    description: str | None = None
    record: Row = field(default_factory=dict)
    """What else the list has read, such as the review's status and notes."""


@dataclass(frozen=True)
class Facts(Flat, OfUnits):
    """What a warehouse knows of an experiment, and a lone file does not."""

    as_of: date
    owner: str | None
    description: str | None
    start_date: date
    last_day: date
    final: bool
    units: int
    clustered: bool = False


@dataclass(frozen=True)
class Audit:
    """One experiment, as of one day."""

    experiment: str
    verdict: str
    """The gravest: one of GRAVITY."""
    impacts: Sequence[Impact]
    ranked: Sequence[Impact]
    """The same, with the flags first and the unaudited last."""
    checks: Sequence[Check]
    fairness: Sequence[FairnessIndex]
    facts: Facts | None
    doubt: str | None = None
    """The first cause of doubt on any of its results. With one, the audit is never a pass."""
    groups: Sequence[GroupLift] = ()
    """The losses first, the clearest on top."""
    gates: Sequence[Gate] = ()

    @classmethod
    def of(
        cls,
        experiment: str,
        verdict: str,
        impacts: Sequence[Row],
        checks: Iterable[Row],
        fairness: Iterable[Row],
        facts: Facts | None = None,
        doubt: str | None = None,
        groups: Iterable[Row] = (),
    ) -> Self:
        placed = {row["position"]: Impact.of(row) for row in impacts}
        return cls(
            experiment,
            verdict,
            impacts=list(placed.values()),
            ranked=[placed[position] for position in sorted(placed)],
            checks=list(map(Check.of, checks)),
            fairness=list(map(FairnessIndex.of, fairness)),
            facts=facts,
            doubt=doubt,
            gates=list({row["variant"]: Gate.of(row) for row in impacts}.values()),
            groups=[GroupLift.of(row) for row in sorted(groups, key=lambda row: row["position"])],
        )

    @property
    def losses(self) -> list[GroupLift]:
        """The clearest result of each finding."""
        clearest: dict[tuple[str, str], GroupLift] = {}
        for group in self.groups:
            if group.lost:
                clearest.setdefault((group.variant, group.subject), group)
        return list(clearest.values())

    @property
    def follows_mean(self) -> bool:
        """Its verdict is a flag that only follows the mean."""
        return self.verdict in FLAGS and self.ranked[0].follows_mean

    @property
    def headline(self) -> Headline:
        impact = next((each for each in self.ranked if each.lead.audited), None)
        about = (self.facts.owner, self.facts.description) if self.facts else (None, None)
        return Headline(self.experiment, self.verdict, impact, *about)


def _arms(row: Row, name: str) -> Arms[Any]:
    return Arms(control=row[f"{name}_control"], treatment=row[f"{name}_treatment"])
