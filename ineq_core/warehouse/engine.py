"""What ineq asks of a SQL engine. Shared SQL is only ever a SELECT; each engine owns its writes."""

import itertools
import logging
import re
import secrets
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from functools import cache
from typing import Any, ClassVar, Literal, NamedTuple, Self, TypeVar

import pandas as pd
import pyarrow as pa

from ineq_core.config import Project
from ineq_core.errors import IneqError
from ineq_core.warehouse import engine_text
from ineq_core.warehouse.templates import Sql, TableName, native, nested, render, translate

log = logging.getLogger("ineq.sql")

Item = TypeVar("Item")
Result = TypeVar("Result")
Kind = Literal[
    "int32",
    "integer",
    "decimal",
    "float",
    "boolean",
    "uuid",
    "date",
    "timestamp",
    "timestamptz",
    "text",
]
_KINDS: dict[Kind, str] = {
    "int32": r"smallint|int(eger)?",
    "integer": r"u?(tiny|small|big|huge)?int(eger)?",
    "decimal": r"(decimal|numeric).*",
    "float": r"real|float|double.*",
    "boolean": r"boolean",
    "uuid": r"uuid",
    "date": r"date",
    "timestamptz": r"timestamp with time zone",
    "timestamp": r"timestamp.*",
}
INTEGERS: tuple[Kind, ...] = ("int32", "integer")
NUMBERS: tuple[Kind, ...] = (*INTEGERS, "decimal", "float")
HASHES = 2**31


class Fetched(NamedTuple):
    names: list[str]
    rows: Sequence[tuple[Any, ...]]


class AtHand(NamedTuple):
    kind: object
    covers: set[object]
    tables: list[Sql]


class QueryError(IneqError):
    """The engine refused a statement."""

    def __init__(self, message: str, state: str = "") -> None:
        super().__init__(message)
        self.state = state
        """Its SQLSTATE, if it has one."""


class MissingTable(QueryError):
    pass


class BadData(QueryError):
    """A statement failed on a value in the rows, such as a division by zero."""


class Engine(ABC):
    dialect: ClassVar[str]
    text_type: ClassVar[str] = "text"
    quote_mark: ClassVar[str] = '"'
    joins_faster_in_order: ClassVar[bool] = False
    """Whether it repays the sort to store the entries by unit."""
    shuffles: ClassVar[bool] = False
    """Whether it groups rows both before and after it moves them, unless told to `distribute`."""
    keeps: ClassVar[bool] = False
    """Whether it has `row_hash`, `take_kept` and `leave_kept`."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.workers = project.engine.workers
        self.key = secrets.token_hex(6)
        self._numbers = itertools.count()
        self._turns = threading.Semaphore(self.workers)
        self._failure: BaseException | None = None
        self._shelf: dict[str, list[Sql]] = {}
        self.at_hand: list[AtHand] = []
        """The unit values that an audit has left for its dives."""
        self._places: dict[Sql, dict[str, str]] = {}
        self._fails = cache(self._probe)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def failed(self) -> bool:
        """If so, it runs no further statement."""
        return self._failure is not None

    def subquery(self, name: str, /, **parameters: object) -> Sql:
        """A file of `sql/`, to stand in another."""
        return nested(render(name, **parameters))

    def computed_once(self, subquery: Sql) -> Sql:
        """For one whose columns are costly, and each used many times."""
        return subquery

    def fetch(self, name: str, /, **parameters: object) -> Fetched:
        """Runs a file of `sql/` and returns its rows."""
        with self._statement(name, parameters) as sql:
            return self._fetch(sql)

    def select(self, name: str, /, **parameters: object) -> pd.DataFrame:
        """As `fetch`, in a frame."""
        names, rows = self.fetch(name, **parameters)
        return pd.DataFrame.from_records(rows, columns=names, coerce_float=True)

    def count(self, rows: Sql) -> int:
        return int(self.fetch("count", rows=rows).rows[0][0])

    def keep(self, name: str, /, **parameters: object) -> Sql:
        """Runs a file of `sql/` into a scratch table, which lasts until `drop` or `close`."""
        table = self._scratch_name(name.rpartition("/")[2])
        with self._statement(name, parameters, into=table) as sql:
            self._create(table, sql)
        return TableName(table)

    def load(self, name: str, rows: pa.Table) -> Sql:
        """Makes a small scratch table. Users' text reaches a query this way, or by `names`."""
        table = self._scratch_name(name)
        with self._errors():
            self._load(table, rows)
        return TableName(table)

    def shares(self, id_kinds: set[Kind], count: int | None = None) -> list[Sql | None]:
        """Conditions on `unit_id` that split the units among statements, to run side by side.

        An engine that spreads one statement over its cores by itself has one share, of everyone.
        """
        return [None] * (1 if count is None else count)

    def shelve(self, run_key: str, tables: list[Sql], lasting: bool) -> None:
        """Sets a run's scratch tables aside for its later steps: if `lasting`, in any process."""
        if lasting:
            with self._errors():
                self._store(run_key, [table.text for table in tables])
        else:
            self._shelf[run_key] = tables

    def shelved(self, run_key: str) -> list[Sql]:
        with self._errors():
            return self._shelf.get(run_key) or list(map(TableName, self._recall(run_key)))

    def row_hash(self, columns: dict[str, Kind]) -> Sql:
        """An integer from 0 to under HASHES, of these columns of `log`. Any may be NULL."""
        raise NotImplementedError

    def take_kept(self) -> list[Sql]:
        """What `leave_kept` left, as scratch tables. No other run gets them."""
        return []

    def leave_kept(self, tables: list[Sql]) -> None:
        """Sets scratch tables aside for a later run, if it can."""
        raise NotImplementedError

    def names(self, texts: list[str]) -> Sql | None:
        """A list for IN, on engines that compute a source's columns before any join drops rows."""
        return None

    def drop(self, *tables: Sql) -> None:
        with self._errors():
            for table in tables:
                self._drop(table.text)

    def columns(self, select: str) -> dict[str, Kind]:
        """The columns of a SELECT in the engine's own dialect. No row is read."""
        with self._errors():
            types = self._describe(f"select * from (\n{select}\n) as source limit 0")
        return {name: _kind(type_name) for name, type_name in types.items()}

    def source_select(self, source: str, role: str | None = None) -> str:
        """A source of the project file, as a SELECT. `role` is its key, such as `units`."""
        if re.match(r"(select|with|values|from)\b|\(|--|/\*", source, re.IGNORECASE):
            return source
        return f"select * from {source}"

    def quote(self, column: str) -> str:
        mark = self.quote_mark
        return mark + column.replace(mark, mark * 2) + mark

    def bytewise(self, text: str) -> str:
        """An expression that is compared and sorted by its bytes, whatever the language."""
        return text

    def relation(self, select: str, places: dict[str, str] | None = None) -> Sql:
        """`places` has what an error calls each column, and under "" the whole."""
        rows = native(f"({select})")
        if places:
            self._places[rows] = places
        return rows

    def expression(self, name: str, /, **parameters: object) -> str:
        """A file of `sql/` that is no statement, in the engine's own dialect."""
        return translate(render(name, **parameters), self.dialect)

    def side_by_side(self, work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        """Maps over threads. However these nest, at most `workers` statements run at once."""
        items = list(items)
        if len(items) <= 1:
            return list(map(work, items))
        with ThreadPoolExecutor(self.workers + 1) as threads:
            tasks = [threads.submit(work, item) for item in items]
            try:
                for task in as_completed(tasks):
                    task.result()
            except BadData:
                raise
            except BaseException as error:
                # The others fail too once cancelled; the first failure is the one to report.
                self._failure = self._failure or error
                self._cancel()
                raise self._failure from None
        return [task.result() for task in tasks]

    def together(self, *tasks: Callable[[], Result]) -> list[Result]:
        return self.side_by_side(lambda task: task(), tasks)

    @contextmanager
    def _statement(self, name: str, parameters: dict[str, object], into: str = "") -> Iterator[str]:
        rendered = render(name, **parameters)
        sql = translate(rendered, self.dialect)
        with self._turns, self._telling(rendered), self._errors():
            if self._failure:
                raise IneqError("Stopped, because another statement of this run failed.")
            log.info("sql/%s.sql\n%s", name, f"-- Kept as {into}\n{sql}" if into else sql)
            yield sql

    @contextmanager
    def _telling(self, rendered: str) -> Iterator[None]:
        """Every statement that reads rows passes here, so no error leaves with a cell in it."""
        try:
            yield
        except QueryError as error:
            message, error.__context__ = str(error), None
            error.args = (engine_text.told(message, error.state, self._to_blame(rendered)),)
            raise

    def _to_blame(self, rendered: str) -> Iterator[str]:
        """The sources' columns that a statement reads, and that fail by themselves."""
        words = set(re.findall(r"\w+", rendered))
        for rows, places in self._places.items():
            if rows.text not in words:
                continue
            if self._fails(rows, ""):
                yield places[""]
            else:
                yield from (places[c] for c in places if c in words and self._fails(rows, c))

    def _probe(self, rows: Sql, column: str) -> bool:
        try:
            with self._errors():
                self._fetch(self.expression("probe", rows=rows, column=column))
        except QueryError as error:
            return not engine_text.quotes_no_row(str(error), error.state)
        return False

    def _scratch_name(self, name: str) -> str:
        return f"scratch_{self.key}_{next(self._numbers)}_{name}"

    @abstractmethod
    def clear_shelf(self, but: Collection[str]) -> None:
        """Drops the lasting tables of all runs but these."""

    @abstractmethod
    def _store(self, run_key: str, tables: list[str]) -> None: ...

    @abstractmethod
    def _recall(self, run_key: str) -> list[str]: ...

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    @contextmanager
    def _errors(self) -> Iterator[None]:
        """Turns the driver's errors into ineq's."""

    @abstractmethod
    def _describe(self, sql: str) -> dict[str, str]: ...

    @abstractmethod
    def _fetch(self, sql: str) -> Fetched: ...

    @abstractmethod
    def _create(self, table: str, sql: str) -> None: ...

    @abstractmethod
    def _load(self, table: str, rows: pa.Table) -> None: ...

    @abstractmethod
    def _drop(self, table: str) -> None: ...

    @abstractmethod
    def _cancel(self) -> None: ...


def _kind(type_name: str) -> Kind:
    matches = (kind for kind, names in _KINDS.items() if re.fullmatch(names, type_name.lower()))
    return next(matches, "text")
