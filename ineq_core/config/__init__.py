"""The project file, `ineq.yaml`."""

import os
import re
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import Annotated, Literal, NamedTuple, Self
from zoneinfo import ZoneInfo

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PrivateAttr,
    ValidationError,
    model_validator,
)
from pydantic_core import ErrorDetails

from ineq_core.config.alerts import Alerts
from ineq_core.config.fairness import FairnessSettings
from ineq_core.config.schedule import Schedule
from ineq_core.config.section import Section, Share
from ineq_core.config.yaml_file import load_yaml
from ineq_core.errors import InputError, suggestion

FILE_NAME = "ineq.yaml"
MAX_EPSILON = 10
_NOT_OVER_RECEIVERS = ("aggregate", "denominator", "days", "cap", "cap_percentile", "adjust")

Epsilons = Annotated[
    list[Annotated[float, Field(gt=0, le=MAX_EPSILON)]],
    Field(min_length=1, max_length=100),
    BeforeValidator(lambda value: value if isinstance(value, list | tuple) else [value]),
    AfterValidator(lambda values: sorted(set(values))),
]
WindowRule = Literal["exposure", "calendar"]
Direction = Literal["higher", "lower"]
Noun = Annotated[str, Field(min_length=1, max_length=40)]
Sql = Annotated[str, AfterValidator(lambda text: text.strip().rstrip(";")), Field(min_length=1)]


class Metric(Section):
    source: Sql
    value: Sql
    epsilon: Epsilons | None = None
    cap: float | None = Field(None, gt=0)
    cap_percentile: float | None = Field(None, ge=1, lt=100)
    aggregate: Literal["sum", "mean", "max", "count_distinct"] = "sum"
    denominator: Sql | None = None
    unit_type: Noun | None = None
    direction: Direction | None = None
    negative_as_zero: bool | None = None
    """By default, only while they are rare. See `audit.refunds`."""
    daily: bool = True
    window: WindowRule | None = None
    adjust: bool | None = None
    days: int | None = Field(None, ge=1, le=3660)
    measured_over: str | None = Field(None, min_length=1)

    @property
    def receiver(self) -> str:
        """What one of those that it is measured over is called: for seller_id, a seller."""
        words = re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", self.measured_over or ""))
        named = [word.lower() for word in words if word.lower() not in ("id", "key", "uuid")]
        return " ".join(named) or "receiver"

    @model_validator(mode="after")
    def _a_plain_sum_if_received(self) -> Self:
        given = self.model_dump(include=set(_NOT_OVER_RECEIVERS), exclude_defaults=True)
        if self.measured_over and (others := [key for key, value in given.items() if value]):
            raise ValueError(f"measured_over cannot be combined with {others[0]}; remove one")
        return self

    @model_validator(mode="after")
    def _one_cap(self) -> Self:
        if self.cap and self.cap_percentile:
            raise ValueError("give either cap or cap_percentile, not both")
        return self

    @model_validator(mode="after")
    def _fits_its_aggregate(self) -> Self:
        if self.denominator and self.aggregate != "sum":
            raise ValueError("a denominator divides a sum by a sum, so leave aggregate out")
        if self.days and self.aggregate == "count_distinct":
            raise ValueError("days cannot be combined with count_distinct; leave one out")
        if self.adjust and not self.adds_up:
            raise ValueError("only a plain sum can be adjusted for history, so leave adjust out")
        return self

    @property
    def expressions(self) -> list[str]:
        return [self.value, *filter(None, [self.denominator])]

    @property
    def adds_up(self) -> bool:
        """Whether a unit's value over some days is the sum of those over each."""
        return self.aggregate == "sum" and not self.denominator

    @property
    def needs_rows(self) -> bool:
        """Whether a unit with no rows has no value, in place of 0."""
        return self.aggregate in ("mean", "max") or bool(self.denominator)

    def aversion(self, epsilon: float) -> float:
        """An epsilon as `stats` and the SQL take it: negative where lower is better."""
        return -epsilon if self.direction == "lower" else epsilon


class SourceNames(Section):
    """A table, a SELECT or a file. None is the table of the same name; False turns it off."""

    experiments: Sql | None = None
    variants: Sql | None = None
    experiment_metrics: Sql | Literal[False] | None = None
    assignments: Sql | None = None
    units: Sql | Literal[False] | None = None
    offers: Sql | Literal[False] | None = None
    labels: Sql | Literal[False] | None = None


class UnitType(Section):
    """A kind of unit besides the project's own."""

    units: Sql | None = None
    attributes: list[str] = []


class Thresholds(Section):
    alpha: Share = 0.05
    min_delta: float = Field(0.001, ge=0)
    min_sitewide_delta: float = Field(0.0001, ge=0)
    min_group_loss: float = Field(0.02, ge=0, lt=1)
    tolerance: Share = 0.005
    min_days: int = Field(3, ge=1)
    min_units: int = Field(100, ge=2)
    min_active_units: int = Field(10, ge=1)
    min_group_units: int = Field(30, ge=2)
    sample_ratio_p: Share = 0.001
    entry_balance_p: Share = 0.001
    prior_balance_p: Share = 0.001
    crossovers_warning: Share = 0.01
    crossovers_blocking: Share = 0.10


class EngineSettings(Section):
    name: Literal["postgres", "duckdb", "spark"] = "postgres"
    workers: int = Field(2, ge=1, le=64)
    memory_mb: int = Field(256, ge=16)
    keep_entries: bool = True
    master: str = "local[*]"
    lock_wait_minutes: float = Field(10, gt=0, le=1440)


class Series(NamedTuple):
    """One metric at one epsilon."""

    metric: str
    epsilon: float


class Project(Section):
    metrics: dict[str, Metric] = {}
    window: WindowRule = "exposure"
    adjust: bool = True
    history_days: int = Field(28, ge=1, le=3660)
    epsilon: Epsilons = [0.2]
    attributes: list[str] = []
    unit_type: Noun = "user"
    unit_types: dict[Noun, UnitType] = {}
    sources: SourceNames = SourceNames()
    dbt: Path | None = None
    schema_name: str = Field("ineq", alias="schema", pattern=r"^[a-z_][a-z0-9_]{0,62}$")
    timezone: ZoneInfo = ZoneInfo("UTC")
    late_days: int = Field(2, ge=0, le=365)
    embedded: bool = False
    engine: Annotated[
        EngineSettings,
        BeforeValidator(lambda value: {"name": value} if isinstance(value, str) else value),
    ] = EngineSettings()
    thresholds: Thresholds = Thresholds()
    fairness: FairnessSettings = FairnessSettings()
    schedule: Schedule = Schedule()
    alerts: Alerts = Alerts()

    _folder: Path = PrivateAttr(default_factory=Path.cwd)

    @model_validator(mode="after")
    def _known_attributes(self) -> Self:
        self.fairness.check([self.of(kind).attributes for kind in self.kinds])
        return self

    @model_validator(mode="after")
    def _known_unit_types(self) -> Self:
        if self.unit_type in self.unit_types:
            raise ValueError(
                f"unit_types has '{self.unit_type}', which is the project's own: "
                "give its table in sources.units, or name the project's own in unit_type"
            )
        first: dict[str, str] = {}
        for name, metric in self.metrics.items():
            if (kind := self.kind_of(name)) not in self.kinds:
                raise ValueError(
                    f"metrics.{name}.unit_type is '{kind}', which unit_types lacks. "
                    + suggestion(kind, self.kinds)
                )
            if self.kind_of(other := first.setdefault(metric.source, name)) != kind:
                raise ValueError(
                    f"the metrics {other} and {name} have one source, and so one unit_id, but "
                    "different unit types. Give each a SELECT with its own kind's id as unit_id"
                )
        return self

    @property
    def kinds(self) -> list[str]:
        """Its unit types, its own first."""
        return [self.unit_type, *self.unit_types]

    def kind_of(self, metric: str) -> str:
        return self.metrics[metric].unit_type or self.unit_type

    def qualified(self, kind: str | None, attribute: str) -> str:
        """Two unit types may each have an attribute of one name."""
        return f"{kind}.{attribute}" if kind in self.unit_types else attribute

    def of(self, kind: str | None) -> Self:
        """With only the metrics and attributes of one unit type. None is the project's own."""
        if not (kind or self.unit_types):
            return self
        kind = kind or self.unit_type
        own = UnitType(attributes=self.attributes if kind == self.unit_type else [])
        return self.model_copy(
            update={
                "metrics": {n: m for n, m in self.metrics.items() if self.kind_of(n) == kind},
                "attributes": self.unit_types.get(kind, own).attributes,
                "unit_type": kind,
                "unit_types": {},
            }
        )

    @model_validator(mode="after")
    def _receivers_may_get_nothing(self) -> Self:
        for name, metric in self.metrics.items():
            if metric.measured_over and max(map(metric.aversion, self.epsilons(name))) >= 1:
                raise ValueError(
                    f"metrics.{name} has measured_over, and a {metric.receiver} may get nothing "
                    "from an arm; give the metric an epsilon below 1"
                )
        return self

    @property
    def folder(self) -> Path:
        """Where the project file is. Relative paths and the embedded database start here."""
        return self._folder

    def epsilons(self, metric: str) -> list[float]:
        return self.metrics[metric].epsilon or self.epsilon

    def window_of(self, metric: str) -> WindowRule:
        return self.metrics[metric].window or self.window

    def adjusts(self, metric: str) -> bool:
        own = False if self.metrics[metric].measured_over else self.metrics[metric].adjust
        return self.metrics[metric].adds_up and (self.adjust if own is None else own)

    @property
    def directions(self) -> dict[str, Direction | None]:
        return {name: metric.direction for name, metric in self.metrics.items()}

    @property
    def series(self) -> list[Series]:
        return [Series(name, epsilon) for name in self.metrics for epsilon in self.epsilons(name)]

    def yesterday(self) -> date:
        return datetime.now(self.timezone).date() - timedelta(days=1)


class _ProjectFile(Project):
    metrics: dict[str, Metric] = Field(min_length=1)


def project_path(given: Path | None = None) -> Path:
    return given or Path(os.environ.get("INEQ_CONFIG") or FILE_NAME)


def load_project(given: Path | None = None) -> Project:
    path = project_path(given)
    try:
        settings = load_yaml(path)
    except OSError as error:
        raise InputError(
            f"Cannot read the project file {path}: {error.strerror}. "
            "Write one with `ineq init`, or name it with --config or INEQ_CONFIG."
        ) from None
    project = parse_project(settings or {}, str(path), _ProjectFile)
    project._folder = path.resolve().parent
    return project


def parse_project(
    settings: object, origin: str = "settings", kind: type[Project] = Project
) -> Project:
    try:
        return kind.model_validate(settings)
    except ValidationError as error:
        # Values stay out of the message: a misplaced key may hold a password.
        problems = [
            f"{'.'.join(map(str, _place(problem))) or 'top level'}: "
            + _PLAIN_MESSAGES.get(problem["type"], problem["msg"].removeprefix("Value error, "))
            for problem in error.errors()
        ]
        raise InputError(f"{origin}: {'; '.join(problems)}") from None


def _place(problem: ErrorDetails) -> tuple[str | int, ...]:
    unknown = [problem["ctx"]["key"]] if problem["type"] == "unknown_key" else []
    return *problem["loc"], *unknown


_PLAIN_MESSAGES = {
    "missing": "this key is required",
    "model_type": "expected keys with values",
    "string_pattern_mismatch": "use only lower-case letters, digits and underscores",
}
