"""Folds the assignment log into a few bits per unit and experiment."""

from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from weakref import WeakKeyDictionary

from ineq_core.audit.experiment import Experiment
from ineq_core.audit.strata import MAX_LABELS, Design, Label
from ineq_core.warehouse.bundles import Bundles
from ineq_core.warehouse.engine import BadData, Engine, QueryError
from ineq_core.warehouse.first_assignments import first_assignments, slots_table
from ineq_core.warehouse.log import PERIODS_PER_AUDIT, Log
from ineq_core.warehouse.packing import Field, lay_out
from ineq_core.warehouse.postgres import PostgresEngine
from ineq_core.warehouse.sources import Sources
from ineq_core.warehouse.templates import Sql, union, values

# The rows from which Postgres gains by bundling a log: sooner if that also saves the census's scan.
BUNDLE_FROM = 1_000_000
BUNDLE_FOR_CENSUS_FROM = 100_000
MAX_SEARCH_SCANS = 64


@dataclass(frozen=True)
class Membership:
    designs: list[Design]
    fields: dict[int, Field]
    rows: Sql
    """unit_id, word, bits."""
    units: Counter[int]
    """How many of the rows each word has."""


_audited: WeakKeyDictionary[Engine, Membership] = WeakKeyDictionary()
"""The fold of each engine's audit, whose tables last as long as the engine."""


def fold_assignments(engine: Engine, sources: Sources, experiments: list[Experiment]) -> Membership:
    """A bad value fails the shared statement; then the experiments that hold one are set aside."""
    with suppress(BadData):
        return _fold(engine, sources, experiments, guarded=False)
    problems = {
        name: f"Its assignments cannot be read: {cause}. Mend those rows."
        for name, cause in _unreadable(engine, sources, experiments).items()
    }
    marked = [
        e.model_copy(update={"problem": problems.get(e.name, e.problem)}) for e in experiments
    ]
    try:
        return _fold(engine, sources, marked, guarded=True)
    except BadData as error:
        raise QueryError(f"`assignments` cannot be read: {error}. Mend its rows.") from None


def _unreadable(engine: Engine, sources: Sources, experiments: list[Experiment]) -> dict[str, str]:
    """Halves the experiments to find those to blame. Finds none if the whole source is."""
    sound = [each for each in experiments if not each.problem]
    culprits: dict[str, str] = {}
    suspects = [sound]
    for _ in range(MAX_SEARCH_SCANS):
        group = suspects.pop()
        try:
            Log(engine, sources, dict(enumerate(group))).census(limit=1)
        except BadData as error:
            if len(group) > 1:
                suspects += [group[: len(group) // 2], group[len(group) // 2 :]]
            else:
                culprits |= {each.name: str(error) for each in group}
        if not suspects:
            return culprits if len(culprits) < len(sound) else {}
    return {}


def fold_designs(engine: Engine, sources: Sources, designs: dict[int, Design]) -> Membership:
    """The fold of designs that an audit has found: that audit's, if this engine still has it."""
    if audited := _audited.get(engine):
        known = {_key(field.design): field for field in audited.fields.values()}
        fields = {
            experiment_no: replace(field, experiment_no=experiment_no)
            for experiment_no, design in designs.items()
            if (field := known.get(_key(design))) and field.design == design
        }
        if len(fields) == len(designs):
            return replace(audited, designs=list(designs.values()), fields=fields)
    log = Log(
        engine, sources, {experiment_no: each.experiment for experiment_no, each in designs.items()}
    )
    return _membership(engine, sources, _readable(log, BUNDLE_FROM), designs)


def _key(design: Design) -> tuple[str, date]:
    return design.experiment.name, design.experiment.as_of


def _fold(
    engine: Engine, sources: Sources, experiments: list[Experiment], guarded: bool
) -> Membership:
    sound = {
        experiment_no: each for experiment_no, each in enumerate(experiments) if not each.problem
    }
    log = _readable(Log(engine, sources, sound, guarded), BUNDLE_FOR_CENSUS_FROM)
    labels = defaultdict(list)
    for period, *label in log.census(MAX_LABELS + 1).rows:
        experiment_no, phase = divmod(period, PERIODS_PER_AUDIT)
        labels[experiment_no].append(Label(phase, *label))
    designs = {
        experiment_no: Design.of(each, labels[experiment_no])
        for experiment_no, each in enumerate(experiments)
    }
    _audited[engine] = _membership(engine, sources, log, designs)
    return _audited[engine]


def _readable(log: Log, bundle_from: int) -> Log | Bundles:
    engine = log.engine
    if not isinstance(engine, PostgresEngine):
        return log
    size = engine.subquery("postgres/log_size", sources=log.sources, periods=log.periods)
    rows = engine.estimated_rows(size)
    return Bundles(engine, log, rows) if rows > bundle_from else log


def _membership(
    engine: Engine, sources: Sources, log: Log | Bundles, designs: dict[int, Design]
) -> Membership:
    fields = lay_out(designs, engine.word_bits)
    slots = slots_table(engine, list(fields.values()))
    parts = log.fold(slots, words=len({field.word for field in fields.values()}))
    units: Counter[int] = Counter()
    disagreements: dict[int, int] = defaultdict(int)
    for words in engine.side_by_side(lambda part: engine.fetch("words", members=part), parts):
        for word, count, pairs in words.rows:
            units[word] += count
            disagreements[word] |= pairs
    if unsettled := [f for f in fields.values() if disagreements[f.word] & f.ordered_rails]:
        parts.append(_resolve_conflicts(engine, sources, unsettled, union(parts)))
    return Membership(list(designs.values()), fields, union(parts), units)


def _resolve_conflicts(engine: Engine, sources: Sources, fields: list[Field], members: Sql) -> Sql:
    rails = values((field.experiment_no, field.word, field.ordered_rails) for field in fields)
    conflicts = engine.keep("conflicts", "selective", members=members, fields=rails)
    return engine.keep(
        "resolved",
        "selective",
        first_assignments=first_assignments(engine, sources, fields, only=conflicts),
        flags=values((field.experiment_no, field.moved, field.crossover) for field in fields),
    )
