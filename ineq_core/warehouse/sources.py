"""The user's tables under the contract's column names, checked without reading a row."""

import copy
import itertools
import re
from dataclasses import dataclass
from functools import cached_property

from ineq_core.config import Metric, WindowRule
from ineq_core.errors import InputError, suggestion
from ineq_core.warehouse import metadata_files
from ineq_core.warehouse.dbt import Manifest
from ineq_core.warehouse.engine import INTEGERS, NUMBERS, Engine, Kind, MissingTable, QueryError
from ineq_core.warehouse.templates import Sql, native

_REQUIRED = {
    "experiments": ["experiment", "owner", "start_date", "end_date", "control"],
    "variants": ["experiment", "variant", "weight"],
    "experiment_metrics": ["experiment", "metric"],
    "assignments": ["experiment", "unit_id", "variant", "assigned_at"],
    "units": ["unit_id"],
    "offers": ["experiment", "unit_id", "day", "amount"],
    "labels": ["experiment", "unit_id", "label"],
}
_OPTIONAL = {
    "experiments": [
        "traffic",
        "description",
        "assigned_from",
        "weights_confirmed",
        "shipped",
        "unit_type",
    ],
    "variants": ["segment", "valid_from"],
    "experiment_metrics": ["role"],
    "assignments": ["segment", "cluster_id"],
    "units": ["joined_on"],
}
_CATALOGUE = ("experiments", "variants", "experiment_metrics")
_OPTIONAL_SOURCES = ("units", "offers", "labels", "experiment_metrics")
_TIMES = ("assigned_at", "day", "joined_on")


# A purchase and its refund, added as floats, can leave a hair below zero.
_ROUNDING = -1e-9


@dataclass(frozen=True)
class MetricColumn:
    name: str
    """What its columns in the SQL begin with."""
    title: str
    settings: Metric
    epsilons: list[float]
    window: WindowRule
    adjust: bool
    decimal: bool
    cap: float | None
    own_caps: bool
    """Whether each experiment has its own cap, in place of `cap`."""

    @property
    def series(self) -> list["SeriesColumn"]:
        # No metric's name has a double underscore, so these cannot collide.
        spelt = [f"__{e!r}".translate(str.maketrans(".-", "__")) for e in self.epsilons]
        suffixes = spelt if len(self.epsilons) > 1 else [""]
        return [
            SeriesColumn(self.name + suffix, self, epsilon)
            for suffix, epsilon in zip(suffixes, self.epsilons, strict=True)
        ]

    @property
    def floor(self) -> float:
        """A total below this is a fault."""
        return -self.ceiling if self.settings.negative_as_zero else _ROUNDING

    @property
    def ceiling(self) -> float:
        """The largest total, and one over the smallest, whose powers can be squared and summed."""
        power = 1 - self.settings.aversion(max(self.epsilons))
        return float(10 ** (100 / max(1, abs(power))))


@dataclass(frozen=True)
class SeriesColumn:
    """One metric at one epsilon."""

    name: str
    metric: MetricColumn
    epsilon: float

    @property
    def aversion(self) -> float:
        return self.metric.settings.aversion(self.epsilon)


@dataclass(frozen=True)
class FactSource:
    rows: Sql
    """unit_id, day, each metric's `<name>_value`, and `<name>_rows` if it needs rows."""
    columns: list[MetricColumn]
    id_kind: Kind
    """As the source holds it."""

    def holds(self, metric: MetricColumn) -> bool:
        return any(column.name == metric.name for column in self.columns)


@dataclass(frozen=True)
class Attribute:
    column: str
    title: str
    numeric: bool


@dataclass(frozen=True)
class _Probed:
    title: str
    select: str
    kinds: dict[str, Kind]

    def find(self, column: str) -> str | None:
        alike = [name for name in self.kinds if name.strip().lower() == column.lower()]
        return column if column in alike else next(iter(alike), None)

    def kind(self, column: str) -> Kind:
        found = self.find(column)
        if found is None:
            raise InputError(
                f"{self.title} has no column '{column}'. {suggestion(column, self.kinds)} "
                f"A SELECT in the project file can rename one: select ... as {column} from ..."
            )
        kind = self.kinds[found]
        if column in _TIMES and kind not in ("date", "timestamp", "timestamptz"):
            raise InputError(
                f"{self.title} has '{column}' as {kind}. Make it a date or a timestamp, "
                f"with a SELECT in the project file: select cast(... as timestamp) as {column} ..."
            )
        return kind


class Sources:
    """Its `units`, `attributes`, `facts` and `metrics` are those of one unit type. See `of`."""

    def __init__(self, engine: Engine, catalogue: bool = True) -> None:
        """Without the `catalogue`, the experiments are declared in some other way."""
        self._engine, self._project = engine, engine.project
        dbt = self._project.dbt
        self._manifest = Manifest(dbt and self._project.folder / dbt.expanduser())
        wanted = [name for name in _REQUIRED if catalogue or name not in _CATALOGUE]
        self._tables = {name: table for name in wanted if (table := self._probe_table(name))}
        self._facts: dict[str, _Probed] = {}
        for title, metric in self._project.metrics.items():
            if metric.source not in self._facts:
                self._facts[metric.source] = self._probe(
                    f"The source of metric '{title}'", f"metrics.{title}.source", metric.source
                )
        self.attributes: list[Attribute] = []
        self._other_units = {
            kind: self._probe(f"The units of '{kind}'", f"unit_types.{kind}.units", each.units)
            for kind, each in self._project.unit_types.items()
            if each.units
        }
        self.catalogue = {name: self._table(name) for name in _CATALOGUE if name in self._tables}
        self.assignments = self._table("assignments")
        self.offers, self.labels = (
            self._table(name) if name in self._tables else None for name in ("offers", "labels")
        )
        self._names = _column_names(list(self._project.metrics))
        self.all_facts = [self._fact_source(source) for source in self._facts]
        self._kinds = {self._project.unit_type: self}
        for kind in self._project.unit_types:
            self._kinds[kind] = other = copy.copy(self)
            other._tables = {name: each for name, each in self._tables.items() if name != "units"}
            if kind in self._other_units:
                other._tables["units"] = self._other_units[kind]
            other._narrow_to(kind, f"unit_types.{kind}.units")
        self._narrow_to(self._project.unit_type, "sources.units")

    def of(self, kind: str | None) -> "Sources":
        """As a unit type sees them, with no other's ids. None is the project's own."""
        return self._kinds[kind or self._project.unit_type]

    def _narrow_to(self, kind: str, units_key: str) -> None:
        project = self._project.of(kind)
        titles = list(dict.fromkeys(project.attributes))
        if titles and "units" not in self._tables:
            raise InputError(f"`attributes` are columns of `units`. Set {units_key} as well.")
        self.attributes = [
            Attribute(f"attribute_{n}", title, self._tables["units"].kind(title) in NUMBERS)
            for n, title in enumerate(titles)
        ]
        self.units = self._table("units") if "units" in self._tables else None
        self.facts = [each for each in self.all_facts if each.columns[0].title in project.metrics]
        self.metrics = {column.title: column for source in self.facts for column in source.columns}

    @cached_property
    def id_kinds(self) -> set[Kind]:
        with_ids = [table for name, table in self._tables.items() if "unit_id" in _REQUIRED[name]]
        with_ids += self._other_units.values()
        return {table.kind("unit_id") for table in (*with_ids, *self._facts.values())}

    @property
    def has_joined_on(self) -> bool:
        return "units" in self._tables and bool(self._tables["units"].find("joined_on"))

    @property
    def ids_are_text(self) -> bool:
        return not (self.id_kinds == {"uuid"} or self.id_kinds <= set(NUMBERS))

    @property
    def log_id_kind(self) -> Kind:
        return self._tables["assignments"].kind("unit_id")

    @property
    def has_segments(self) -> bool:
        return bool(self._tables["assignments"].find("segment"))

    @property
    def has_clusters(self) -> bool:
        return bool(self._tables["assignments"].find("cluster_id"))

    @property
    def assigned_at_kind(self) -> Kind:
        return self._tables["assignments"].kind("assigned_at")

    def _probe(self, title: str, key: str, source: str, optional: bool = False) -> _Probed:
        try:
            select = self._source_select(source, key.removeprefix("sources."))
            return _Probed(title, select, self._engine.columns(select))
        except QueryError as error:
            if optional and isinstance(error, MissingTable):
                raise
            raise InputError(
                f"{title} cannot be read: {error}. "
                f"Set {key} in the project file to a table or a SELECT that can."
                + " `ineq init --experiments` drafts a file."
                * (key == "sources.experiments")
            ) from None

    def _source_select(self, source: str, role: str) -> str:
        if role in metadata_files.SOURCES and metadata_files.is_file(source):
            rows = metadata_files.read(
                source, self._project.folder, role, _REQUIRED[role], _OPTIONAL.get(role, [])
            )
            return f"select * from {self._engine.load(role, rows).text}"
        return self._engine.source_select(self._manifest.resolve(source), role)

    def _probe_table(self, name: str) -> _Probed | None:
        given, experiments = getattr(self._project.sources, name), self._project.sources.experiments
        if given is None and metadata_files.nests(experiments or "", self._project.folder, name):
            given = experiments
        if given is False:
            return None
        optional = given is None and name in _OPTIONAL_SOURCES
        title = f"The source `{name}`"
        if optional:
            title += f" (turn it off with sources.{name}: false)"
        try:
            return self._probe(title, f"sources.{name}", given or name, optional)
        except MissingTable:
            return None

    def _column(self, table: _Probed, column: str, required: bool = True) -> str:
        if not required and not table.find(column):
            return f"cast(null as {'date' if column in _TIMES else self._engine.text_type})"
        table.kind(column)
        quoted = self._engine.quote(table.find(column) or column)
        if column != "unit_id":
            return quoted
        unit_id = self._unit_id(quoted, table.kind(column))
        return self._engine.bytewise(unit_id) if self.ids_are_text else unit_id

    def _unit_id(self, column: str, kind: Kind) -> str:
        """Whole numbers need no work, and in a warehouse that has only those they get none."""
        spelling: str = kind
        if self.ids_are_text:
            if kind in INTEGERS:
                return f"cast({column} as {self._engine.text_type})"
            spelling = "fraction_as_text" if kind in NUMBERS else "text"
        elif kind not in ("uuid", "float"):
            return column
        return self._engine.expression("unit_id", id=native(column), kind=spelling)

    def _select(self, table: _Probed, columns: dict[str, str]) -> str:
        listed = ",\n    ".join(f"{expression} as {name}" for name, expression in columns.items())
        return f"select\n    {listed}\nfrom (\n{table.select}\n) as source"

    def _table(self, name: str) -> Sql:
        table = self._tables[name]
        columns = {column: self._column(table, column) for column in _REQUIRED[name]}
        columns |= {c: self._column(table, c, required=False) for c in _OPTIONAL.get(name, [])}
        if name == "units":
            columns |= {each.column: self._column(table, each.title) for each in self.attributes}
        titles = {column: column for column in columns}
        titles |= {each.column: each.title for each in self.attributes if each.column in columns}
        return self._engine.relation(self._select(table, columns), _places(f"`{name}`", titles))

    def _fact_source(self, source: str) -> FactSource:
        table = self._facts[source]
        expressions = {column: self._column(table, column) for column in ("unit_id", "day")}
        columns = []
        for title, metric in self._project.metrics.items():
            if metric.source == source:
                name = self._names[title]
                value, kind = self._value(table, title, metric)
                expressions[f"{name}_value"] = value
                if metric.denominator:
                    expressions[f"{name}_rows"], _ = self._value(
                        table, title, metric, "denominator"
                    )
                elif metric.needs_rows:
                    expressions[f"{name}_rows"] = f"case when {value} is not null then 1 end"
                if metric.measured_over:
                    expressions[f"{name}_receiver"] = self._column(table, metric.measured_over)
                column = MetricColumn(
                    name,
                    title,
                    metric,
                    self._project.epsilons(title),
                    self._project.window_of(title),
                    self._project.adjusts(title),
                    decimal=kind == "decimal",
                    cap=metric.cap,
                    own_caps=bool(metric.cap_percentile),
                )
                columns.append(column)
        titles = {"unit_id": "unit_id", "day": "day"}
        titles |= {f"{each.name}_value": " ".join(each.settings.value.split()) for each in columns}
        named = f"`{source}`" if source.isascii() and " " not in source else "its SELECT"
        rows = self._engine.relation(self._select(table, expressions), _places(named, titles))
        return FactSource(rows, columns, table.kind("unit_id"))

    def _value(
        self, table: _Probed, title: str, metric: Metric, key: str = "value"
    ) -> tuple[str, Kind]:
        value = getattr(metric, key)
        if column := table.find(value):
            expression, kind = self._engine.quote(column), table.kinds[column]
        else:
            expression = f"({value}\n)"
            try:
                [kind] = self._engine.columns(self._select(table, {"value": expression})).values()
            except QueryError as error:
                raise InputError(
                    f"The {key} of metric '{title}' cannot be computed: {error}. "
                    f"Correct metrics.{title}.{key}. {suggestion(value, table.kinds)}"
                ) from None
            self._require_one_row(table, title, key, expression)
        if metric.aggregate == "count_distinct":
            if column and column == table.find("day"):
                return f"cast({expression} as date)", "date"
            if kind == "text":  # which includes JSON, whose values cannot be compared
                return f"cast({expression} as {self._engine.text_type})", kind
            return expression, kind
        if kind == "boolean":
            return f"cast({expression} as integer)", "int32"
        if kind not in NUMBERS:
            raise InputError(
                f"The {key} of metric '{title}' is {kind}, not a number. "
                f"Cast it in metrics.{title}.{key}."
            )
        return expression, kind

    def _require_one_row(self, table: _Probed, title: str, key: str, expression: str) -> None:
        """An aggregate passes by itself, and fails only beside another column."""
        beside = {"unit_id": self._column(table, "unit_id"), "value": expression}
        try:
            self._engine.columns(self._select(table, beside))
        except QueryError:
            raise InputError(
                f"The {key} of metric '{title}' is an aggregate. In metrics.{title}.{key}, write "
                "what one row is worth, such as a column or 1; ineq adds up each unit's rows, "
                "or combines them as the metric's `aggregate` and `denominator` say. "
                "For anything else, aggregate by unit and day in a SELECT as the metric's source."
            ) from None


def _places(source: str, titles: dict[str, str]) -> dict[str, str]:
    columns = {column: f"the column {title} of {source}" for column, title in titles.items()}
    return {"": f"a filter, a join or a subquery of {source}", **columns}


def _column_names(titles: list[str]) -> dict[str, str]:
    """Each title in the letters that any engine takes, short enough for Postgres, and unique."""
    names: dict[str, str] = {}
    for title in titles:
        name = "_".join(re.findall("[a-z0-9]+", title.lower()))[:26].rstrip("_")
        name = name if name[:1].isalpha() else f"metric_{name}".rstrip("_")
        numbered = (f"{name}_{number}" for number in itertools.count(2))
        names[title] = next(n for n in itertools.chain([name], numbered) if n not in names.values())
    return names
