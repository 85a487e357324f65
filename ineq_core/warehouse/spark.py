"""Spark as the engine, by master URL or Spark Connect, over catalog tables or Parquet."""

import gc
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cached_property
from urllib.parse import urlsplit

import pyarrow as pa
from py4j.protocol import Py4JError
from pyspark.errors import AnalysisException, PySparkException
from pyspark.logger import PySparkLogger
from pyspark.sql import DataFrame, SparkSession

from ineq_core.config import Project
from ineq_core.warehouse import files
from ineq_core.warehouse.engine import BadData, Engine, Fetched, MissingTable, QueryError
from ineq_core.warehouse.shelf import FileShelf
from ineq_core.warehouse.spark_files import read_parquet
from ineq_core.warehouse.templates import Sql, native

LOCAL_MEMORY_MB = 4096
_SETTINGS = {
    "ansi.enabled": "true",
    # The power sums have hundreds of columns, and are compiled only within this limit.
    "codegen.maxFields": "2000",
    # Small hash tables stay in the processor's cache.
    "adaptive.advisoryPartitionSizeInBytes": "16m",
}


def session(project: Project) -> SparkSession:
    """A session of our own, which keeps our settings and views from others on the same Spark."""
    # Every error reaches the user as ineq's own message, and a missing optional source is none.
    PySparkLogger.getLogger("SQLQueryContextLogger").disabled = True
    master = project.engine.master
    builder = SparkSession.builder.appName("ineq")
    if master.startswith("sc://"):
        spark = builder.remote(master).create()
    else:
        settings = {"spark.ui.enabled": "false", "spark.ui.showConsoleProgress": "false"}
        if master.startswith("local") or urlsplit(master).hostname in ("localhost", "127.0.0.1"):
            settings |= dict.fromkeys(
                ["spark.driver.bindAddress", "spark.driver.host"], "127.0.0.1"
            )
        if master.startswith("local"):
            settings["spark.driver.memory"] = f"{max(project.engine.memory_mb, LOCAL_MEMORY_MB)}m"
        builder = builder.master(master).config(map={**settings, "spark.log.level": "OFF"})
        spark = builder.getOrCreate().newSession()
    spark.conf.set("spark.sql.session.timeZone", project.timezone.key)
    for name, value in _SETTINGS.items():
        spark.conf.set(f"spark.sql.{name}", value)
    return spark


class SparkEngine(Engine):
    dialect = "spark"
    text_type = "string"
    quote_mark = "`"
    shuffles = True

    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self._kept: dict[str, DataFrame] = {}

    @cached_property
    def _spark(self) -> SparkSession:
        """It takes seconds to start, and a task that only clears the shelf needs none."""
        with self._errors():
            return session(self.project)

    def close(self) -> None:
        for table in list(self._kept):
            self._drop(table)
        # A local session shares its context with the next, which would take seconds to start anew.
        if self.project.engine.master.startswith("sc://") and "_spark" in vars(self):
            self._spark.stop()
            # Its finaliser closes things that sessions share, so it must not run during the next.
            del self._spark
            gc.collect()

    def clear_shelf(self, but: Collection[str]) -> None:
        FileShelf(self.project).clear(but)

    def _store(self, run_key: str, tables: list[str]) -> None:
        # A cluster's workers do not share this machine's disk, so there each task reads the log.
        if self.project.engine.master.startswith("local"):
            paths = FileShelf(self.project).new_paths(run_key, len(tables))
            for table, path in zip(tables, paths, strict=True):
                self._kept[table].write.parquet(path.as_uri())

    def _recall(self, run_key: str) -> list[str]:
        paths = {self._scratch_name("entries"): p for p in FileShelf(self.project).paths(run_key)}
        for name, path in paths.items():
            self._view(name, path.as_uri())
        return list(paths)

    def names(self, texts: list[str]) -> Sql:
        return native(", ".join(f"string(x'{t.encode().hex()}')" for t in texts))

    def source_select(self, source: str, role: str | None = None) -> str:
        if files.is_path(source):
            name = self._scratch_name("source")
            self._view(name, files.locate(source, self.project.folder))
            return f"select * from {name}"
        for name, path in files.tables_named(source, self.project.folder, files.NAMED).items():
            self._view(name, path)
        return super().source_select(source)

    def _view(self, name: str, path: str) -> None:
        if files.is_parsed(path) or ".duckdb" in path:
            raise QueryError(f"{path} is for the duckdb engine; Spark takes Parquet")
        with self._errors():
            read_parquet(self._spark, path).createOrReplaceTempView(name)

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except PySparkException as error:
            message = str(error).strip().splitlines()[0].rstrip(".")
            if isinstance(error, AnalysisException) and "TABLE_OR_VIEW_NOT_FOUND" in message:
                raise MissingTable(message, "42P01") from None
            state = error.getSqlState() or ""
            if state[:2] in ("21", "22", "P0"):
                raise BadData(message, state) from None
            raise QueryError(message, state) from None
        except Py4JError as error:
            raise QueryError(f"Spark failed: {' '.join(str(error).splitlines()[:2])}") from None

    def _query(self, sql: str) -> DataFrame:
        # Tags are kept for each thread. They let `_cancel` stop our jobs and no one else's.
        self._spark.addTag(self.key)
        return self._spark.sql(sql)

    def _describe(self, sql: str) -> dict[str, str]:
        # Spark's plain timestamp is an instant, which the other engines call "with time zone".
        return {
            name: "timestamp with time zone" if kind == "timestamp" else kind
            for name, kind in self._spark.sql(sql).dtypes
        }

    def _fetch(self, sql: str) -> Fetched:
        rows = self._query(sql)
        return Fetched(rows.columns, rows.collect())

    def _create(self, table: str, sql: str) -> None:
        self._kept[table] = self._query(sql).localCheckpoint()
        self._kept[table].createOrReplaceTempView(table)

    def _load(self, table: str, rows: pa.Table) -> None:
        self._kept[table] = self._spark.createDataFrame(rows).hint("broadcast")
        self._kept[table].createOrReplaceTempView(table)

    def _drop(self, table: str) -> None:
        del self._kept[table]
        self._spark.catalog.dropTempView(table)

    def _cancel(self) -> None:
        self._spark.interruptTag(self.key)
