"""Folds the assignment log into a few bits per unit and experiment."""

import math
from collections import defaultdict
from dataclasses import dataclass

from ineq_core.audit.experiment import Experiment
from ineq_core.audit.strata import MAX_LABELS, Design, Label
from ineq_core.warehouse.engine import BadData, Engine, QueryError
from ineq_core.warehouse.enrolment import (
    PERIODS_PER_AUDIT,
    first_assignments,
    periods_table,
    slots_table,
)
from ineq_core.warehouse.packing import Field, lay_out
from ineq_core.warehouse.sources import Sources
from ineq_core.warehouse.templates import Sql, union, values

ROWS_PER_BUCKET = 400_000
EXPERIMENTS_PER_WORD = 24
MAX_SEARCH_SCANS = 64


@dataclass(frozen=True)
class Membership:
    designs: list[Design]
    fields: dict[int, Field]
    rows: Sql
    """unit_id, word, bits."""


class Log:
    """The audited experiments' assignments, read where they are."""

    def __init__(self, engine: Engine, sources: Sources, periods: Sql) -> None:
        self.engine = engine
        self.rows = engine.subquery("exposures", sources=sources, periods=periods)
        self.bundled = False

    def fold(self, slots: Sql) -> list[Sql]:
        return [self.engine.keep("fold", log=self.rows, slots=slots, bundled=False)]


class BundledLog(Log):
    """On Postgres: the same rows, copied once into arrays by bucket of units."""

    def __init__(self, engine: Engine, sources: Sources, periods: Sql, experiments: int) -> None:
        from ineq_core.warehouse.postgres import PostgresEngine

        assert isinstance(engine, PostgresEngine)
        super().__init__(engine, sources, periods)
        rows = engine.estimated_rows(
            engine.subquery("postgres/log_size", sources=sources, periods=periods)
        )
        integers = sources.id_kinds == {"integer"}
        # Postgres cannot spill a growing array to disk, so a log too large for memory takes passes.
        passes = math.ceil(
            (rows + 1) * (16 if integers else 48) / engine.project.engine.memory_mb / 2**20
        )
        # No more buckets than the fold needs: filling many arrays at once misses the cache too.
        per_word = rows // math.ceil((experiments + 1) / EXPERIMENTS_PER_WORD)
        self.buckets = (
            2 ** max(per_word // ROWS_PER_BUCKET, engine.workers - 1, passes).bit_length()
        )
        shared = {
            "exposures": self.rows,
            "unit_hash": Sql(
                "hashint8(unit_id)" if integers else "hashtext(cast(unit_id as text))"
            ),
            "buckets": self.buckets,
            "passes": passes,
        }
        self.rows = engine.keep_bundles([shared | {"this_pass": n} for n in range(passes)])
        self.bundled = True

    def fold(self, slots: Sql) -> list[Sql]:
        engine = self.engine
        shared = {
            "bundles": self.rows,
            "buckets": self.buckets,
            "slots_table": slots,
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


def fold_assignments(engine: Engine, sources: Sources, experiments: list[Experiment]) -> Membership:
    """A bad value fails the shared statement; then the experiments that hold one are set aside."""
    try:
        return _fold(engine, sources, experiments)
    except BadData as error:
        culprits = _unreadable(engine, sources, experiments)
        if not culprits:
            raise QueryError(f"`assignments` cannot be read: {error}. Mend its rows.") from None
    problems = {
        name: f"Its assignments cannot be read: {cause}. Mend those rows."
        for name, cause in culprits.items()
    }
    marked = [
        e.model_copy(update={"problem": problems.get(e.name, e.problem)}) for e in experiments
    ]
    return _fold(engine, sources, marked)


def _unreadable(engine: Engine, sources: Sources, experiments: list[Experiment]) -> dict[str, str]:
    """Halves the experiments to find those to blame. Finds none if the whole source is."""
    sound = [each for each in experiments if not each.problem]
    culprits: dict[str, str] = {}
    suspects = [sound]
    for _ in range(MAX_SEARCH_SCANS):
        group = suspects.pop()
        try:
            periods = periods_table(engine, sources, dict(enumerate(group)))
            engine.select("census", log=Log(engine, sources, periods).rows, bundled=False, limit=1)
        except BadData as error:
            if len(group) > 1:
                suspects += [group[: len(group) // 2], group[len(group) // 2 :]]
            else:
                culprits |= {each.name: str(error) for each in group}
        if not suspects:
            return culprits if len(culprits) < len(sound) else {}
    return {}


def _fold(engine: Engine, sources: Sources, experiments: list[Experiment]) -> Membership:
    sound = {audit: each for audit, each in enumerate(experiments) if not each.problem}
    periods = periods_table(engine, sources, sound)
    log = Log(engine, sources, periods)
    if engine.dialect == "postgres":
        log = BundledLog(engine, sources, periods, len(sound))

    labels = defaultdict(list)
    census = engine.select("census", log=log.rows, bundled=log.bundled, limit=MAX_LABELS + 1)
    for period, *label in census.itertuples(index=False):
        audit, phase = divmod(period, PERIODS_PER_AUDIT)
        labels[audit].append(Label(phase, *label))
    designs = [Design.of(each, labels[audit]) for audit, each in enumerate(experiments)]

    fields = lay_out(designs)
    parts = log.fold(slots_table(engine, list(fields.values())))
    if ordered := [field for field in fields.values() if field.ordered]:
        parts.append(_resolve_conflicts(engine, sources, ordered, union(parts)))
    return Membership(designs, fields, union(parts))


def _resolve_conflicts(engine: Engine, sources: Sources, fields: list[Field], members: Sql) -> Sql:
    rails = values((field.audit, field.word, field.rails) for field in fields)
    conflicts = engine.keep("conflicts", "selective", members=members, fields=rails)
    return engine.keep(
        "resolved",
        "selective",
        first_assignments=first_assignments(engine, sources, fields, only=conflicts),
        flags=values((field.audit, field.moved, field.crossover) for field in fields),
    )
