"""The plan that reduces the sources to power sums. docs/performance.md explains it."""

import logging
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from itertools import chain
from threading import Event

import pandas as pd

from ineq_core.audit.experiment import Experiment, Window
from ineq_core.audit.totals import Totals
from ineq_core.errors import counted
from ineq_core.warehouse import packing
from ineq_core.warehouse.engine import BadData, Engine, Fetched
from ineq_core.warehouse.fold import Membership, fold_assignments
from ineq_core.warehouse.source_health import attribute_conflicts, source_days
from ineq_core.warehouse.sources import MetricColumn, Sources
from ineq_core.warehouse.templates import Sql, native, values
from ineq_core.warehouse.unit_values import MAX_METRICS_PER_VIEW, View, keep_unit_values
from ineq_core.warehouse.view_sums import Columns, ViewSums, columns_of, combine, site_of_view

progress = logging.getLogger("ineq.progress")

# This keeps a row within Postgres's 1,664 columns: the arms take six for each series.
MAX_SERIES_PER_VIEW = 120


def aggregate(engine: Engine, sources: Sources, experiments: list[Experiment]) -> Totals:
    """Folds the assignments while the facts are totalled, then joins the two."""
    plan = _Plan(engine, sources)
    windows = defaultdict(list)
    for experiment_no, experiment in enumerate(experiments):
        if not experiment.problem:
            windows[experiment.window].append(experiment_no)
    days: list[pd.DataFrame] = []
    sums: list[ViewSums] = []

    def read_facts() -> None:
        try:
            sums.extend(plan.sum_windows(windows))
        finally:
            plan.site_summed.set()

    def read_days() -> None:
        # No statement needs them, so they take the turn in which the facts wait for the fold.
        plan.site_summed.wait()
        days.append(source_days(engine, sources, list(windows)))

    engine.together(read_facts, lambda: plan.fold(experiments), read_days)
    units, power_sums, series = combine(sums, plan.members.fields)
    repeated = any(each.site and each.site["repeated"].any() for each in sums)
    conflicts = attribute_conflicts(engine, sources, list(windows)) if repeated else {}
    return Totals(plan.members.designs, units, power_sums, series, days[0], conflicts)


class _Plan:
    def __init__(self, engine: Engine, sources: Sources) -> None:
        self.engine, self.sources = engine, sources
        self.site_summed = Event()
        self._members: Future[Membership] = Future()

    @property
    def members(self) -> Membership:
        """Waits for the fold."""
        return self._members.result()

    def fold(self, experiments: list[Experiment]) -> None:
        progress.info("Reading the assignments of %s", counted(len(experiments), "experiment"))
        try:
            self._members.set_result(fold_assignments(self.engine, self.sources, experiments))
        except BaseException as error:
            self._members.set_exception(error)
            raise

    def sum_windows(self, windows: dict[Window, list[int]]) -> list[ViewSums]:
        batches = [
            batch
            for columns in metric_groups(self.sources)
            for batch in self._batches(
                [
                    View(window, columns, [column.metric.cap for column in columns], experiment_nos)
                    for window, experiment_nos in sorted(windows.items())
                ]
            )
        ]

        def run(numbered: tuple[int, list[View]]) -> list[ViewSums]:
            sums = self._isolating_faults(numbered[1])
            progress.info("Summed batch %d of %d", numbered[0], len(batches))
            return sums

        return list(chain(*self.engine.side_by_side(run, enumerate(batches, 1))))

    def _batches(self, views: list[View]) -> Iterator[list[View]]:
        size = max(1, self.engine.series_per_batch // len(views[0].series)) if views else 1
        return (views[first : first + size] for first in range(0, len(views), size))

    def _isolating_faults(self, views: list[View]) -> list[ViewSums]:
        """A bad value fails the shared statement, so halve it until one metric is to blame."""
        try:
            if any(column.metric.cap_percentile for column in views[0].columns):
                capped = [each for view in views for each in self._capped(view)]
                return [sums for batch in self._batches(capped) for sums in self._sum(batch)]
            return self._sum(views)
        except BadData as error:
            if self._members.exception() or not views[0].columns:
                raise
            if len(views) > 1:
                parts = views
            elif (count := len(views[0].columns)) > 1:
                parts = [views[0].part(slice(count // 2)), views[0].part(slice(count // 2, None))]
            else:
                [counts] = self._sum([views[0].part(slice(0))])
                return [replace(counts, view=views[0], error=str(error))]
            return [sums for part in parts for sums in self._isolating_faults([part])]

    def _capped(self, view: View) -> list[View]:
        """A view for each experiment, with the caps that its own units' percentiles give."""
        unit_values = keep_unit_values(self.engine, self.sources, [view])
        fields = self._fields(view)
        if not fields:
            return []
        caps = self.engine.select(
            "caps",
            view=view,
            members=self.members.rows,
            unit_values=unit_values,
            fields=values((f.experiment_no, f.word, f.rails * 3, f.rails) for f in fields),
        )
        self.engine.drop(unit_values)
        caps = (
            caps.set_index("experiment_no")
            .reindex([field.experiment_no for field in fields])
            .astype(float)
        )
        return [
            replace(
                view,
                experiment_nos=[experiment_no],
                caps=[None if pd.isna(cap) else cap for cap in row],
            )
            for experiment_no, *row in caps.itertuples()
        ]

    def _fields(self, view: View) -> list[packing.Field]:
        return [
            self.members.fields[experiment_no]
            for experiment_no in view.experiment_nos
            if experiment_no in self.members.fields
        ]

    def _sum(self, views: list[View]) -> list[ViewSums]:
        unit_values = keep_unit_values(self.engine, self.sources, views)
        tasks = [partial(self._sum_site, views, unit_values)]
        tasks += [partial(self._sum_arms, view, v, unit_values) for v, view in enumerate(views)]
        sites, *arms = self.engine.together(*tasks)
        self.engine.drop(unit_values)
        return [
            ViewSums(view, arms[v], sites[v] if sites else None) for v, view in enumerate(views)
        ]

    def _sum_site(self, views: list[View], unit_values: Sql) -> list[Columns]:
        sites = []
        if self.sources.units:
            rows = columns_of(self.engine.fetch("site_sums", views=views, unit_values=unit_values))
            sites = [site_of_view(rows, v) for v in range(len(views))]
        self.site_summed.set()
        return sites

    def _sum_arms(self, view: View, v: int, unit_values: Sql) -> list[Columns]:
        engine = self.engine
        shared = {"view": view, "v": v, "unit_values": unit_values}

        def sum_packs(packs: list[packing.Pack]) -> Fetched:
            rows = packing.mask_rows(packs, self.members.units)
            words: dict[int, int] = defaultdict(int)
            for word, masks in rows:
                words[word] |= sum(masks)
            return engine.fetch(
                "power_sums",
                members=self.members.rows,
                words=[(native(str(word)), native(str(mask))) for word, mask in words.items()],
                packs=values((word, sum(masks), *masks) for word, masks in rows),
                packs_per_row=len(rows[0][1]),
                fields=values((f.experiment_no, f.word, f.mask) for pack in packs for f in pack),
                **shared,
            )

        packs = list(packing.packs(self._fields(view)))
        # The other engines spread one statement over their cores by themselves.
        parts = engine.workers if engine.dialect == "postgres" else 1
        size = max(2, -(-len(packs) // parts))
        shares = [packs[first : first + size] for first in range(0, len(packs), size)]
        return [columns_of(rows) for rows in engine.side_by_side(sum_packs, shares)]


def metric_groups(sources: Sources) -> Iterator[list[MetricColumn]]:
    """Metrics that can share a view. A percentile cap differs by experiment, so those go apart."""
    columns = list(sources.metrics.values())
    epsilons = max(len(column.epsilons) for column in columns)
    size = min(MAX_METRICS_PER_VIEW, MAX_SERIES_PER_VIEW // epsilons)
    for by_percentile in (False, True):
        group = [each for each in columns if bool(each.metric.cap_percentile) == by_percentile]
        yield from (group[first : first + size] for first in range(0, len(group), size))
