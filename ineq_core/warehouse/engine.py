"""What ineq asks of a SQL engine. Shared SQL is only ever a SELECT; each engine owns its writes."""

import itertools
import logging
import re
import secrets
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from typing import Any, ClassVar, Literal, NamedTuple, Self, TypeVar

import pandas as pd
import pyarrow as pa

from ineq_core.config import Project
from ineq_core.errors import IneqError
from ineq_core.warehouse.templates import Sql, TableName, native, render, translate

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
Shape = Literal["selective", "wide"] | None
"""What an engine's planner cannot see: a scan that keeps few rows, or very many sums per group."""
INTEGERS: tuple[Kind, ...] = ("int32", "integer")
NUMBERS: tuple[Kind, ...] = (*INTEGERS, "decimal", "float")


class Fetched(NamedTuple):
    names: list[str]
    rows: Sequence[tuple[Any, ...]]


class QueryError(IneqError):
    """The engine refused a statement."""


class MissingTable(QueryError):
    pass


class BadData(QueryError):
    """A statement failed on a value in the rows, such as a division by zero."""


class Engine(ABC):
    dialect: ClassVar[str]
    text_type: ClassVar[str] = "text"
    quote_mark: ClassVar[str] = '"'
    summed_as_given: ClassVar[tuple[Kind, ...]] = ("decimal",)
    """Other kinds are summed as doubles. As decimals, a full refund leaves exactly zero."""
    series_per_batch: ClassVar[int] = 96
    """Windows share a scan of the facts up to this many metrics and epsilons, all together."""
    word_bits: ClassVar[int] = 63
    """The bits of its widest whole number, without the sign."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.workers = project.engine.workers
        self.key = secrets.token_hex(6)
        self._numbers = itertools.count()
        self._turns = threading.Semaphore(self.workers)
        self._failure: BaseException | None = None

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
        return Sql(f"(\n{render(name, self.dialect, **parameters)}\n)")

    def fetch(self, name: str, /, **parameters: object) -> Fetched:
        """Runs a file of `sql/` and returns its rows."""
        with self._statement(name, parameters) as sql:
            return self._fetch(sql)

    def select(self, name: str, /, **parameters: object) -> pd.DataFrame:
        """As `fetch`, in a frame."""
        names, rows = self.fetch(name, **parameters)
        return pd.DataFrame.from_records(rows, columns=names, coerce_float=True)

    def keep(self, name: str, shape: Shape = None, /, **parameters: object) -> Sql:
        """Runs a file of `sql/` into a scratch table, which lasts until `drop` or `close`."""
        table = self._scratch_name()
        with self._statement(name, parameters) as sql:
            self._create(table, sql, shape)
        return TableName(table)

    def load(self, rows: pa.Table) -> Sql:
        """Makes a small scratch table. Users' text reaches a query this way, or by `names`."""
        table = self._scratch_name()
        with self._errors():
            self._load(table, rows)
        return TableName(table)

    def words(self, numbers: list[int]) -> pa.Array:
        """A column to `load`, of numbers that take up to `word_bits`."""
        return pa.array(numbers, pa.int64())

    def names(self, texts: list[str]) -> Sql | None:
        """A list for IN, on engines that compute a source's columns before any join drops rows."""
        return None

    def drop(self, table: Sql) -> None:
        with self._errors():
            self._drop(table.text)

    def columns(self, select: str) -> dict[str, Kind]:
        """The columns of a SELECT in the engine's own dialect. No row is read."""
        with self._errors():
            types = self._describe(f"select * from (\n{select}\n) as source limit 0")
        return {name: _kind(type_name) for name, type_name in types.items()}

    def source_select(self, source: str) -> str:
        """A source of the project file, a table name or a SELECT, as a SELECT."""
        if re.match(r"(select|with|values|from)\b|\(|--|/\*", source, re.IGNORECASE):
            return source
        return f"select * from {source}"

    def quote(self, column: str) -> str:
        mark = self.quote_mark
        return mark + column.replace(mark, mark * 2) + mark

    def relation(self, select: str) -> Sql:
        return native(f"({select})")

    def side_by_side(self, work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        """Maps over threads. However these nest, at most `workers` statements run at once."""
        items = list(items)
        if len(items) == 1:
            return [work(items[0])]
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
    def _statement(self, name: str, parameters: dict[str, object]) -> Iterator[str]:
        sql = translate(render(name, self.dialect, **parameters), self.dialect)
        with self._turns, self._errors():
            if self._failure:
                raise IneqError("Stopped, because another statement of this run failed.")
            log.info("sql/%s.sql\n%s", name, sql)
            yield sql

    def _scratch_name(self) -> str:
        return f"scratch_{self.key}_{next(self._numbers)}"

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
    def _create(self, table: str, sql: str, shape: Shape) -> None: ...

    @abstractmethod
    def _load(self, table: str, rows: pa.Table) -> None: ...

    @abstractmethod
    def _drop(self, table: str) -> None: ...

    @abstractmethod
    def _cancel(self) -> None: ...


def _kind(type_name: str) -> Kind:
    matches = (kind for kind, names in _KINDS.items() if re.fullmatch(names, type_name.lower()))
    return next(matches, "text")
