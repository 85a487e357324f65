"""Metrics with `measured_over`: the randomised units give, and the index is over the receivers."""

from collections.abc import Mapping
from datetime import timedelta
from itertools import chain

import pandas as pd
import pyarrow as pa

from ineq_core.audit.comparisons import COMPARISON
from ineq_core.audit.dive.inputs import Subject
from ineq_core.audit.enrolment import by_arm
from ineq_core.audit.experiment import Window
from ineq_core.audit.receivers import cuts_of
from ineq_core.audit.strata import Design
from ineq_core.audit.totals import RECEIVED, empty
from ineq_core.stats.clusters import BLOCKS
from ineq_core.warehouse.engine import BadData
from ineq_core.warehouse.entries import Entries
from ineq_core.warehouse.isolation import isolating
from ineq_core.warehouse.sources import MetricColumn
from ineq_core.warehouse.templates import Sql

LOTS = 2**28
"""A giver's lot is below this."""
_CUTS = pa.schema(
    dict.fromkeys(["comparison", "experiment_no", "stratum", "arm", "kept"], pa.int32())
)


def received(entries: Entries, designs: list[Design], units: pd.DataFrame) -> pd.DataFrame:
    """`Totals.received`. `units` is `Totals.units`."""
    kinds = map(entries.sources.of, entries.engine.project.kinds)
    everyone = {title: metric for own in kinds for title, metric in own.metrics.items()}
    metrics = [each for each in everyone.values() if each.settings.measured_over]
    if not metrics:
        return empty(RECEIVED)
    cuts = cuts_of(designs, units)

    def of_metric(metric: MetricColumn) -> list[pd.DataFrame]:
        def sum_up(numbers: list[int]) -> list[pd.DataFrame]:
            own = cuts[cuts["experiment_no"].isin(numbers)]
            return _Gifts(entries, metric, {n: designs[n] for n in numbers}, own).sums()

        def give_up(numbers: list[int], error: BadData) -> list[pd.DataFrame]:
            return []

        numbers = cuts["experiment_no"].unique().tolist()
        wanted = [
            number
            for number in numbers
            for design in [designs[number]]
            if metric.title in entries.sources.of(design.experiment.unit_type).metrics
            and design.experiment.has(metric.title)
            and not design.clusters
        ]
        # Receivers span the shares of the units, so here the workers share out the experiments.
        shares = len(entries.tables)
        found = entries.engine.side_by_side(
            lambda share: isolating(sum_up, wanted[share::shares], give_up), range(shares)
        )
        return list(chain(*chain(*found)))

    found = [rows for each in entries.engine.side_by_side(of_metric, metrics) for rows in each]
    return pd.concat([empty(RECEIVED), *found], ignore_index=True)[list(RECEIVED)].astype(RECEIVED)


def keep_receivers(
    entries: Entries, subjects: Mapping[int, Subject], experiment_of: Mapping[int, int]
) -> Sql:
    """A table of receivers/units.sql, for subjects of one metric, each with one comparison."""
    designs = {experiment_of[number]: each.design for number, each in subjects.items()}
    first = next(iter(subjects.values()))
    metric = entries.sources.metrics[first.metric]
    units = by_arm(entries.enrolment)
    places = {number: place for place, number in enumerate(designs)}
    units = units.assign(experiment_no=units["experiment_no"].map(places)).dropna().astype(int)
    wanted = pd.DataFrame(
        [
            (number, places[experiment_of[number]], one.segment, variants.index(one.variant))
            for number, each in subjects.items()
            for one, variants in [(each.comparisons[0], each.design.experiment.variants)]
        ],
        columns=["comparison", *COMPARISON],
    )
    cuts = cuts_of(list(designs.values()), units).drop(columns="comparison").merge(wanted)
    cuts["experiment_no"] = cuts["experiment_no"].map(dict(enumerate(designs)))
    days_before = {experiment_of[number]: each.days_before for number, each in subjects.items()}
    rows = {
        "subject": pa.array(list(subjects), pa.int32()),
        "experiment_no": pa.array([experiment_of[number] for number in subjects], pa.int32()),
        "epsilon": [metric.settings.aversion(each.epsilon) for each in subjects.values()],
    }
    gifts = _Gifts(entries, metric, designs, cuts, days_before)
    return gifts.units(entries.engine.load("subjects", pa.table(rows)))


class _Gifts:
    """What the units of some experiments gave, in one metric."""

    def __init__(
        self,
        entries: Entries,
        metric: MetricColumn,
        designs: Mapping[int, Design],
        cuts: pd.DataFrame,
        days_before: Mapping[int, int] = {},
    ) -> None:
        self._engine, self._metric, self._cuts = entries.engine, metric, cuts
        engine = entries.engine
        own = designs.values()
        before = [each.history_closes.first for each in own]
        opens = [
            day - timedelta(days_before.get(n, 0)) for n, day in zip(designs, before, strict=True)
        ]
        window = Window(min(opens), max(each.experiment.window.last for each in own))
        days = {
            "experiment_no": pa.array(list(designs), pa.int32()),
            "opens": [each.experiment.start for each in own],
            "closes": [each.experiment.window.closes for each in own],
            "from_entry": [each.counts_from_entry(metric.window) for each in own],
            "history_opens": opens,
            "history_closes": before,
        }
        facts = entries.sources.of(engine.project.kind_of(metric.title)).facts
        [source] = (each for each in facts if each.holds(metric))
        kept = cuts.assign(arm=cuts["side"], kept=(cuts["kept"] * LOTS).round().astype(int))
        self._tables = tables = {
            "metric": metric,
            "gifts": engine.subquery(
                "receivers/gifts", rows=source.rows, metric=metric, window=window
            ),
            "experiments": engine.load("experiments", pa.table(days)),
            "cuts": engine.load("cuts", pa.Table.from_pandas(kept, _CUTS, preserve_index=False)),
        }
        given = engine.keep("receivers/given", entries=entries.analysed(designs), **tables)
        self._everyone = engine.keep("receivers/everyone", given=given)
        self._parts = engine.keep("receivers/parts", given=given, blocks=BLOCKS, **tables)
        engine.drop(given)

    def sums(self) -> list[pd.DataFrame]:
        """Rows of RECEIVED, for each epsilon. An arm that gave nothing has a row of zeros."""
        engine, metric = self._engine, self._metric
        sizes = engine.select("receivers/sizes", everyone=self._everyone).astype(float)
        found = engine.select("receivers/sums", parts=self._parts, metric=metric).astype(float)
        engine.drop(self._everyone, self._parts)
        rows = (
            self._cuts.groupby(["comparison", *COMPARISON, "side"], as_index=False)[["givers"]]
            .sum()
            .merge(sizes, how="left")
            .merge(found.rename(columns={"arm": "side"}), how="left")
            .fillna(0)
        )
        return [
            rows.assign(
                metric=metric.title,
                epsilon=each.epsilon,
                y=rows[f"{each.name}_y"],
                y_lost=rows[f"{each.name}_y_lost"],
            )
            for each in metric.series
        ]

    def units(self, subjects: Sql) -> Sql:
        kept = {"everyone": self._everyone, "parts": self._parts}
        table = self._engine.keep("receivers/units", subjects=subjects, **kept, **self._tables)
        self._engine.drop(*kept.values())
        return table
