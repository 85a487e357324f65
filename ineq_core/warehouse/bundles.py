"""A large log on Postgres: copied once into arrays by bucket of units, and folded from there."""

import math

from ineq_core.warehouse.engine import Fetched
from ineq_core.warehouse.log import Log
from ineq_core.warehouse.postgres import PostgresEngine
from ineq_core.warehouse.templates import Sql

ROWS_PER_BUCKET = 400_000
EXPERIMENTS_PER_WORD = 24


class Bundles:
    """Stands in for its `Log`."""

    def __init__(self, engine: PostgresEngine, log: Log, rows: int) -> None:
        self.engine = engine
        integers = log.sources.integer_ids
        # Postgres cannot spill a growing array to disk, so a log too large for memory takes passes.
        passes = math.ceil(
            (rows + 1) * (16 if integers else 48) / engine.project.engine.memory_mb / 2**20
        )
        # No more buckets than the fold needs: filling many arrays at once misses the cache too.
        per_word = rows // math.ceil((len(log.experiments) + 1) / EXPERIMENTS_PER_WORD)
        self.buckets = (
            2 ** max(per_word // ROWS_PER_BUCKET, engine.workers - 1, passes).bit_length()
        )
        shared = {
            "exposures": log.rows,
            "unit_hash": Sql(
                "hashint8(unit_id)" if integers else "hashtext(cast(unit_id as text))"
            ),
            "buckets": self.buckets,
            "passes": passes,
        }
        self.rows = engine.keep_bundles([shared | {"this_pass": n} for n in range(passes)])

    def census(self, limit: int) -> Fetched:
        return self.engine.fetch("census", log=self.rows, bundled=True, limit=limit)

    def fold(self, slots: Sql, words: int) -> list[Sql]:
        engine = self.engine
        shared = {
            "bundles": self.rows,
            "buckets": self.buckets,
            "slots_table": slots,
            "words": words,
            "bundled": True,
        }
        parts = engine.side_by_side(
            lambda n: engine.keep(
                "postgres/fold_by_bucket", first=n, step=engine.workers, **shared
            ),
            range(engine.workers),
        )
        engine.drop(self.rows)
        return parts
