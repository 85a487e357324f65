"""Each unit's total as its audit counted it, and its activity before the experiment."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import date

import pandas as pd
import pyarrow as pa

from ineq_core.audit.dive.inputs import Subject
from ineq_core.warehouse.entries import Entries
from ineq_core.warehouse.entry_values import Batch, EntryValues, Start, batches
from ineq_core.warehouse.templates import Sql

_SUBJECTS = pa.schema(
    dict.fromkeys(["subject", "experiment_no"], pa.int32())
    | {"metric": pa.string(), "epsilon": pa.float64()}
)


def dive_batches(
    entries: Entries, subjects: Mapping[int, Subject]
) -> Iterator[tuple[dict[int, Subject], Batch]]:
    """The subjects, by their number, that can share a reading of the facts, and their metrics."""
    sharing: dict[date, dict[int, Subject]] = defaultdict(dict)
    for number, subject in subjects.items():
        sharing[subject.window.last][number] = subject
    for some in sharing.values():
        titles = dict.fromkeys(subject.metric for subject in some.values())
        # The caps are those that the audit applied, and y is taken at each subject's epsilon.
        metrics = (
            replace(metric, epsilons=metric.epsilons[-1:], cap=None, own_caps=True, adjust=True)
            for metric in map(entries.sources.metrics.__getitem__, titles)
        )
        for batch in batches(metrics):
            wanted = {series.metric.title for [series] in batch}
            yield {number: each for number, each in some.items() if each.metric in wanted}, batch


def keep_units(
    entries: Entries,
    subjects: Mapping[int, Subject],
    experiment_of: Mapping[int, int],
    batch: Batch,
) -> Sql:
    """A table of dive/units.sql."""
    engine, sources, first = entries.engine, entries.sources, next(iter(subjects.values()))
    names = {series.metric.title: series.name for [series] in batch}
    rule, adds_up = batch[0][0].metric.window, batch[0][0].metric.settings.adds_up
    starts, rows = {}, []
    caps: dict[str, dict[int, float | None]] = defaultdict(dict)
    for number, subject in subjects.items():
        experiment_no, name = experiment_of[number], names[subject.metric]
        starts[experiment_no] = Start.of(subject.design, rule, subject.days_before * adds_up)
        caps[name][experiment_no] = subject.cap
        rows.append((number, experiment_no, name, subject.aversion))
    values = EntryValues(
        engine,
        sources,
        entries.parts(starts),
        starts,
        first.window.last,
        batch,
        caps=pd.DataFrame(caps),
    )
    units = engine.keep(
        "dive/units",
        entry_values=values.rows(),
        subjects=engine.load("subjects", pa.table(list(zip(*rows, strict=True)), schema=_SUBJECTS)),
        series=values.series,
        history=values.history,
        clustered=entries.clustered,
    )
    values.drop()
    return units
