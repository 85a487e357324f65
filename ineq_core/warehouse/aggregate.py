"""The plan's last step: entries and unit values, reduced to power sums."""

import logging
from collections import defaultdict
from datetime import date
from itertools import chain

from ineq_core.audit.enrolment import by_arm
from ineq_core.audit.strata import Design
from ineq_core.audit.totals import Totals
from ineq_core.errors import counted
from ineq_core.warehouse import batch_sums
from ineq_core.warehouse.batch_sums import BatchSums, SiteSize
from ineq_core.warehouse.engine import BadData
from ineq_core.warehouse.entries import Entries, Part
from ineq_core.warehouse.entry_values import Batch, EntryValues, Start, batches
from ineq_core.warehouse.isolation import isolating
from ineq_core.warehouse.source_health import attribute_conflicts, source_days
from ineq_core.warehouse.templates import Sql, union

progress = logging.getLogger("ineq.progress")


def aggregate(entries: Entries, designs: list[Design]) -> Totals:
    engine, sources = entries.engine, entries.sources
    enrolment = entries.enrolment()
    units = by_arm(enrolment)
    endings: dict[date, dict[int, Design]] = defaultdict(dict)
    for number in units.loc[units["arm"] >= 0, "experiment_no"].unique().tolist():
        endings[designs[number].experiment.window.last][number] = designs[number]
    windows = [design.experiment.window for design in designs if not design.experiment.problem]

    progress.info("Summing %s", counted(len(sources.metrics), "metric"))
    found = engine.side_by_side(lambda last: _Ending(entries, endings[last], last).sum(), endings)
    sums, series = batch_sums.combine(list(chain(*found)), units)
    repeated = series["repeated"].gt(0).any()
    return Totals(
        designs,
        units,
        sums,
        series,
        enrolment,
        source_days(engine, sources, windows),
        attribute_conflicts(engine, sources, windows) if repeated else {},
    )


class _Ending:
    """The experiments whose windows end on one day, and so share their unit values."""

    def __init__(self, entries: Entries, designs: dict[int, Design], last: date) -> None:
        self.engine, self.sources = engine, sources = entries.engine, entries.sources
        self.designs, self.last, self.parts = designs, last, entries.parts(designs)
        self.site_units: list[Sql] = []
        self.site_size = None
        if sources.units:
            self.site_units = engine.side_by_side(self._list_site, self.parts)
            [size] = engine.fetch("site_size", site_units=union(self.site_units)).rows
            self.site_size = SiteSize(*size)

    def sum(self) -> list[BatchSums]:
        sums = [
            each
            for batch in batches(self.sources.metrics.values())
            for each in isolating(self._sum_batch, batch, self._failed)
        ]
        self.engine.drop(*self.site_units)
        return sums

    def _list_site(self, part: Part) -> Sql:
        closes = next(iter(self.designs.values())).experiment.window.closes
        return self.engine.keep(
            "site_units", units=self.sources.units, closes=closes, share=part.share
        )

    def _sum_batch(self, batch: Batch) -> BatchSums:
        engine, window = self.engine, batch[0][0].metric.window
        starts = {
            number: Start(design.experiment.start, design.counts_from_entry(window))
            for number, design in self.designs.items()
        }
        values = EntryValues(engine, self.sources, self.parts, starts, self.last, batch, site=True)
        arms, site = [], []

        def sum_part(number: int) -> None:
            listed = self.site_units[number] if self.site_units else None
            shared = {"series": values.series, "site_units": listed}
            rows = values.of_part(number)
            arms.append(
                engine.fetch("power_sums", entry_values=rows, calendar=values.calendar, **shared)
            )
            if listed:
                everyone = values.over_calendar[number]
                site.append(
                    engine.fetch(
                        "site_sums", unit_values=everyone, experiments=values.experiments, **shared
                    )
                )

        engine.side_by_side(sum_part, range(len(self.parts)))
        values.drop()
        return BatchSums(list(starts), values.series, self.site_size, arms, site, values.caps)

    def _failed(self, batch: Batch, error: BadData) -> BatchSums:
        return BatchSums(list(self.designs), list(chain(*batch)), self.site_size, error=str(error))
