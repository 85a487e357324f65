"""The plan's last step: entries and unit values, reduced to power sums."""

import logging
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from datetime import date, timedelta
from functools import partial
from itertools import chain

from ineq_core.audit.enrolment import by_arm
from ineq_core.audit.model import JOINED
from ineq_core.audit.strata import Design
from ineq_core.audit.totals import ARM, Totals, of_own_metrics
from ineq_core.errors import counted
from ineq_core.warehouse import batch_sums, block_sums
from ineq_core.warehouse.batch_sums import GROUP_SUMS, BatchSums, GroupRows, SiteSize, WideRows
from ineq_core.warehouse.engine import BadData, Fetched
from ineq_core.warehouse.entries import Entries, Part
from ineq_core.warehouse.entry_values import Batch, EntryValues, Start, batches
from ineq_core.warehouse.group_cells import Pack, arm_cells, packs
from ineq_core.warehouse.grouping import with_groups
from ineq_core.warehouse.id_shapes import id_shapes
from ineq_core.warehouse.isolation import isolating
from ineq_core.warehouse.receivers import received
from ineq_core.warehouse.source_health import Census, attribute_conflicts
from ineq_core.warehouse.sources import Attribute
from ineq_core.warehouse.templates import Sql, union

progress = logging.getLogger("ineq.progress")

# From so many entries on, it repays a statement to sum apart those that need no calendar sums.
SEPARATE_FROM = 100_000


def aggregate(entries: Entries, designs: list[Design]) -> Totals:
    engine, sources = entries.engine, entries.sources
    enrolment = entries.enrolment
    units = by_arm(enrolment)
    endings: dict[tuple[date, str | None], dict[int, Design]] = defaultdict(dict)
    for number in units.loc[units["arm"] >= 0, "experiment_no"].unique().tolist():
        if not (experiment := designs[number].experiment).campaign:
            endings[experiment.window.last, experiment.unit_type][number] = designs[number]
    windows = [design.experiment.window for design in designs if not design.experiment.problem]
    census = Census(engine, sources, Census.span(design.experiment for design in designs))

    progress.info("Summing %s", counted(len(engine.project.metrics), "metric"))
    # Only the running experiments' unit values are left at hand: a backfill has too many.
    latest = max((last for last, _ in endings), default=None)

    def sum_ending(key: tuple[date, str | None]) -> list[BatchSums]:
        own, for_dives = endings[key], key[0] == latest
        # Each share scans the facts. Many endings keep the workers busy without any.
        whole = len(endings) > 2 * engine.workers and not for_dives
        parts = [Part(entries.analysed(own))] if whole else entries.parts(own)
        return _Ending(entries, own, parts, *key, for_dives).sum()

    found = engine.side_by_side(sum_ending, endings)
    sums, series, groups = (
        of_own_metrics(rows, designs) for rows in batch_sums.combine(list(chain(*found)), units)
    )
    clustered = [number for number, design in enumerate(designs) if design.clusters]
    blocks, group_blocks = (
        of_own_metrics(rows, designs) for rows in block_sums.combine(list(chain(*found)), clustered)
    )
    repeated = series["repeated"].gt(0).any()
    days, loads = engine.together(census.days, census.loads)
    return Totals(
        designs,
        units,
        sums,
        series,
        enrolment,
        days,
        attribute_conflicts(engine, sources, windows) if repeated else {},
        groups,
        loads,
        id_shapes(entries, series, days),
        blocks=blocks,
        group_blocks=group_blocks,
        received=received(entries, designs, units),
    )


class _Ending:
    """The experiments of one unit type whose windows end on one day. They share unit values."""

    def __init__(
        self,
        entries: Entries,
        designs: dict[int, Design],
        parts: list[Part],
        last: date,
        kind: str | None,
        for_dives: bool,
    ) -> None:
        self.engine, self.sources = entries.engine, entries.sources.of(kind)
        self.designs, self.last, self.parts = designs, last, parts
        self.for_dives = for_dives
        self.clustered = any(design.clusters for design in designs.values())
        self.site_units: list[Sql] = []
        self.site_size: SiteSize | None = None
        self.group_error: str | None = None
        self.described, self.packs = [part.rows for part in self.parts], [Pack()]
        if self.sources.units:
            try:
                self._read_units(self.sources.attributes)
            except BadData as error:
                self.group_error = str(error)
                self._read_units([])

    def sum(self) -> list[BatchSums]:
        sums = [
            each
            for batch in batches(self.sources.metrics.values(), arm_cells(self.designs.values()))
            for each in isolating(self._sum_batch, batch, self._failed)
        ]
        self.engine.drop(*self.site_units)
        return sums

    def _read_units(self, attributes: list[Attribute]) -> None:
        engine, closes = self.engine, self.last + timedelta(1)
        shared = {"sources": self.sources, "attributes": attributes, "closes": closes}
        self.site_units = engine.side_by_side(
            lambda part: engine.keep("unit_attributes", share=part.share, **shared), self.parts
        )
        [size] = engine.fetch("site_size", site_units=union(self.site_units)).rows
        self.site_size = SiteSize(*size)
        self.described = [
            engine.subquery("described", units=part.rows, unit_attributes=listed, **shared)
            for part, listed in zip(self.parts, self.site_units, strict=True)
        ]
        everyone, joined = union(self.described), self.sources.has_joined_on
        self.packs = packs(engine, everyone, self.designs, attributes, joined)

    def _sum_batch(self, batch: Batch) -> BatchSums:
        if batch[0][0].metric.adjust:
            # A bad row in the days before the experiments costs the adjustment only.
            with suppress(BadData):
                return self._sum(batch, self.engine.project.history_days)
        return self._sum(batch, history_days=0)

    def _sum(self, batch: Batch, history_days: int) -> BatchSums:
        engine, window = self.engine, batch[0][0].metric.window
        starts = {no: Start.of(each, window, history_days) for no, each in self.designs.items()}
        values = EntryValues(engine, self.sources, self.parts, starts, self.last, batch, site=True)
        arms: list[Fetched] = []
        site: list[Fetched] = []
        groups: list[GroupRows] = []
        blocks: list[Fetched] = []
        group_blocks: list[GroupRows] = []

        def keep_cells(pack: Pack, calendar: bool = False, quiet: bool | None = None) -> list[Sql]:
            keep = partial(
                engine.keep,
                "power_sums",
                series=values.series,
                faulty=values.faulty,
                site=bool(self.site_units),
                groups=[f"{each.column}_group" for each in pack.values()]
                + ["block"] * self.clustered,
                complete=pack is self.packs[0],
                calendar=calendar,
                history=values.history,
            )
            return engine.side_by_side(
                lambda n: keep(
                    entry_values=values.of_part(n, self._grouped(n, pack), calendar, quiet)
                ),
                range(len(self.parts)),
            )

        def sum_arms(calendar: bool, quiet: bool | None) -> list[Sql]:
            cells = keep_cells(self.packs[0], calendar, quiet)
            arms.append(self._rolled_up(cells, ["listed"]))
            if self.clustered:
                blocks.append(self._rolled_up(cells, ["block"], block_sums.ENDINGS))
            return cells

        def sum_pack(pack: Pack) -> None:
            if pack is not self.packs[0]:
                cells = keep_cells(pack)
            elif values.separable and units >= SEPARATE_FROM and values.mostly_quiet():
                cells = sum_arms(calendar=False, quiet=True)
                if WideRows(arms, values.series).key("n").sum() < units:
                    cells += sum_arms(calendar=True, quiet=False)
            else:
                cells = sum_arms(values.calendar, quiet=None)
            for title, each in pack.items():
                group = f"{each.column}_group"
                rows = self._rolled_up(cells, [group], GROUP_SUMS.values())
                groups.append(GroupRows(title, each, rows))
                if self.clustered:
                    rows = self._rolled_up(cells, [group, "block"], ("n", "x"))
                    group_blocks.append(GroupRows(title, each, rows))
            engine.drop(*cells)

        def sum_site(number: int) -> None:
            rows = engine.fetch(
                "site_sums",
                unit_values=values.over_calendar[number],
                site_units=self.site_units[number],
                experiments=values.experiments,
                series=values.series,
                faulty=values.faulty,
                openings=values.openings,
            )
            site.append(rows)

        values.survey()
        units = sum(design.units for design in self.designs.values())
        engine.together(
            *(partial(sum_pack, pack) for pack in self.packs),
            *(partial(sum_site, number) for number in range(len(self.site_units))),
        )
        values.drop(self.for_dives)
        found = arms, site, groups, values.caps
        return BatchSums(
            list(starts),
            values.series,
            self.site_size,
            *found,
            group_error=self.group_error,
            blocks=blocks,
            group_blocks=group_blocks,
        )

    def _grouped(self, part: int, pack: Pack) -> Sql:
        looked_up = [each for each in pack.values() if each.column != JOINED]
        entries = self.described[part]
        return with_groups(self.engine, entries, looked_up) if looked_up else entries

    def _rolled_up(
        self, cells: list[Sql], by: list[str], endings: Collection[str] | None = None
    ) -> Fetched:
        """All the sums, or those that end so."""
        columns = list(self.engine.columns(f"select * from {cells[0].text}"))
        sums = [
            (name, "max" if ending == "largest" else "sum")
            for name in columns[columns.index("n") :]
            for ending in [name.rpartition("_")[2]]
            if endings is None or ending in endings
        ]
        keys = [*ARM, "counted", *by]
        return self.engine.fetch("rolled_up", cells=cells, keys=keys, columns=sums)

    def _failed(self, batch: Batch, error: BadData) -> BatchSums:
        return BatchSums(list(self.designs), list(chain(*batch)), self.site_size, error=str(error))
