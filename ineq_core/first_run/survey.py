"""Tells a warehouse's log, units and facts apart, by their columns' names and types."""

import re
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from ineq_core.reading.table import key
from ineq_core.store.database import Database
from ineq_core.warehouse.templates import render

# Patterns for names without their underscores. In a list, the likeliest comes first.
_PEOPLE = "user|member|customer|account|visitor|player|person|anonymous|device"
_EXPERIMENT = ["experiment", "experiment(id|key)", "(experiment|abtest|test)name", "trackingkey"]
_VARIANT = ["variant", "varia(nt|tion)(id|key)?", "varia(nt|tion)name", "arm|treatment|testgroup"]
_UNIT = ["unitid", *(f"{each}id" for each in _PEOPLE.split("|")), "uid"]
_ASSIGNED = ["assignedat", "(first)?(expos|assign|enrol).*", "timestamp", "event.*|ts", ".*"]
_HAPPENED = ["day", "timestamp", "date|ts|dt", "(event|occurred).*", "created.*", ".*"]
_JOINED = ["joined.*", "(sign(ed)?up|regist).*", "created.*", "firstseen.*"]
_ATTRIBUTE = (
    "(country|region|market|language|locale|platform|os|browser|device|plan|tier|channel|gender)"
    "(code|name|type|category)?|age(group|band)?"
)
_NO_QUANTITY = r"(^|_)(id|key|code|number|no|year|month|week|zip|version|lat\w*|long?(itude)?)$"
_PERSONAL = r"name|mail|phone|address|password|token|secret"
_LOADING = r"^_|(updated|loaded|synced|deleted|modified)|^(received_at|uuid_ts)$"
MAX_GROUPS = 50


class Column(NamedTuple):
    name: str
    quoted: str
    kind: str
    """The name of a type of time, and otherwise Postgres's category: N, S, B, E and so on."""
    n_distinct: float | None
    is_unique: bool

    @property
    def words(self) -> str:
        """`orderId` as `order_id`."""
        return re.sub(r"(?<=[a-z])(?=[A-Z])|\W+", "_", self.name).lower()


@dataclass(frozen=True)
class Table:
    relation: str
    name: str
    rows: float
    columns: list[Column]

    def named(self, patterns: list[str], among: Iterable[Column] | None = None) -> Column | None:
        among = self.columns if among is None else list(among)
        found = (c for pattern in patterns for c in among if re.fullmatch(pattern, key(c.name)))
        return next(found, None)

    def time(self, patterns: list[str]) -> Column | None:
        times = [each for each in self.columns if each.kind.startswith(("date", "timestamp"))]
        return self.named(patterns, [c for c in times if not re.search(_LOADING, c.words)] or times)

    def has(self, *names: str) -> bool:
        return {*names} <= {each.name.lower() for each in self.columns}


class Source(NamedTuple):
    table: Table
    roles: dict[str, Column]
    """Its column for each of ineq's names."""
    others: list[Column]
    """The attributes of units, or the quantities of facts."""


class Survey(NamedTuple):
    logs: list[Source]
    """The likeliest first, and likewise for the others."""
    units: list[Source]
    facts: list[Source]
    metadata: dict[str, Table]


def read_tables(database: Database) -> list[Table]:
    with closing(database.connect()) as connection:
        cursor = connection.cursor()
        cursor.execute(render("first_run/columns"))
        rows = cursor.fetchall()
    return [
        Table(relation, name, size, [Column(*row[3:]) for row in columns])
        for (relation, name, size), columns in groupby(rows, lambda row: row[:3])
    ]


def survey(tables: list[Table]) -> Survey:
    tables = sorted(tables, key=lambda table: -table.rows)
    logs = [log for table in tables if (log := _as_log(table))]
    logs.sort(key=lambda log: not re.search("view|expos|assign|enrol", log.table.name.lower()))
    if not logs:
        return Survey([], [], [], {})
    unit = key(logs[0].roles["unit_id"].name)
    rest = [table for table in tables if not table.named(_EXPERIMENT)]
    units = [found for table in rest if (found := _as_units(table, unit))]
    units.sort(key=lambda found: not _is_named_for_units(found.table))
    rest = [table for table in rest if not any(table is each.table for each in units)]
    contract = {
        "experiments": ("experiment", "owner", "start_date", "end_date", "control"),
        "variants": ("experiment", "variant", "weight"),
    }
    metadata = {name: t for name, columns in contract.items() for t in tables if t.has(*columns)}
    return Survey(
        logs,
        units,
        [found for table in rest if (found := _as_facts(table, unit))],
        metadata if len(metadata) == len(contract) else {},
    )


def _source(table: Table, others: list[Column], **roles: Column | None) -> Source | None:
    found = {role: column for role, column in roles.items() if column}
    return Source(table, found, others) if len(found) == len(roles) else None


def _as_log(table: Table) -> Source | None:
    return _source(
        table,
        [],
        experiment=table.named(_EXPERIMENT),
        unit_id=table.named(_UNIT),
        variant=table.named(_VARIANT),
        assigned_at=table.time(_ASSIGNED),
    )


def _is_named_for_units(table: Table) -> bool:
    return bool(re.fullmatch(f"(dim|stg)?(unit|{_PEOPLE})s?(dim)?", key(table.name)))


def _as_units(table: Table, unit: str) -> Source | None:
    # The `id` of `users` is a `user_id`.
    own_id = ["id"] * (_is_named_for_units(table) and unit.removesuffix("id") in key(table.name))
    column = table.named([re.escape(unit), *own_id])
    if not column or not (column.is_unique or _is_named_for_units(table)):
        return None
    attributes = [
        each
        for each in table.columns
        if re.fullmatch(_ATTRIBUTE, key(each.name))
        or (
            each.kind in ("S", "B", "E")
            and 2 <= (each.n_distinct or 0) <= MAX_GROUPS
            and not re.search(f"{_PERSONAL}|{_LOADING}|{_NO_QUANTITY}", each.words)
        )
    ]
    joined = table.time(_JOINED)
    return _source(table, attributes, unit_id=column, **({"joined_on": joined} if joined else {}))


def _as_facts(table: Table, unit: str) -> Source | None:
    quantities = [
        each
        for each in table.columns
        if each.kind == "N"
        and key(each.name) != unit
        and not re.search(f"{_NO_QUANTITY}|{_LOADING}", each.words)
    ]
    return _source(
        table, quantities, unit_id=table.named([re.escape(unit)]), day=table.time(_HAPPENED)
    )
