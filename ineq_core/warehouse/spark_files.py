"""Parquet for Spark, which takes one file's types for all, and lets `*` reach hidden folders."""

from collections import defaultdict
from functools import reduce
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as sql

from ineq_core.warehouse import files
from ineq_core.warehouse.engine import QueryError


def read_parquet(spark: SparkSession, path: str) -> DataFrame:
    """What is not on this machine is left to Spark, which stops at a file of another type."""
    alike: dict[frozenset[pa.Field], list[str]] = defaultdict(list)
    for file in files.matching(files.parquet_pattern(path)):
        try:
            alike[frozenset(pq.read_schema(file))].append(file)
        except pa.ArrowException:
            raise QueryError(f"{file} is not a whole Parquet file") from None
    if not alike:
        return spark.read.parquet(path)
    # The base keeps the columns that folders such as day=2026-03-01 stand for.
    base = {"basePath": path} if Path(path).is_dir() else {}
    parts = {group[0]: spark.read.options(**base).parquet(*group) for group in alike.values()}
    everywhere = {name.lower(): name for part in parts.values() for name in part.columns}

    def completed(file: str, part: DataFrame) -> DataFrame:
        lacking = set(everywhere) - {name.lower() for name in part.columns}
        refusals = (
            sql.raise_error(f"{file} has no column '{name}'").alias(everywhere[name])
            for name in lacking
        )
        return part.select("*", *refusals)

    return reduce(lambda one, other: one.unionByName(other), map(completed, parts, parts.values()))
