"""Counts the offers of the experiments that have any. A bad row stops only its own experiment."""

import logging
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial

import pandas as pd
import pyarrow as pa

from ineq_core.audit.fairness.counts import OfferCounts
from ineq_core.audit.fairness.indices import COVERAGE, FAMILIES
from ineq_core.audit.strata import Design
from ineq_core.errors import counted
from ineq_core.warehouse.engine import BadData, Engine, QueryError
from ineq_core.warehouse.entries import entries_of
from ineq_core.warehouse.group_counts import MAX_AMOUNT, count_groups
from ineq_core.warehouse.isolation import isolating
from ineq_core.warehouse.sources import Sources
from ineq_core.warehouse.spellings import declared_names, other_spellings
from ineq_core.warehouse.templates import Sql

log = logging.getLogger("ineq.progress")


def offer_counts(
    engine: Engine, sources: Sources, designs: list[Design], run_key: str
) -> OfferCounts:
    if not sources.offers:
        return OfferCounts()
    by_kind = defaultdict(list)
    for number, design in enumerate(designs):
        by_kind[design.experiment.unit_type].append(number)
    return OfferCounts.joined(
        [
            _isolated(
                _Counter(engine, sources.of(kind), designs, run_key).campaigns, own, _unreadable
            )
            for kind, own in by_kind.items()
        ]
    )


def _isolated(
    count: Callable[[list[int]], OfferCounts],
    experiment_nos: list[int],
    give_up: Callable[[list[int], QueryError], OfferCounts],
) -> OfferCounts:
    """Not even a source that cannot be read at all may stop the audit of inequality."""
    try:
        return OfferCounts.joined(isolating(count, experiment_nos, give_up))
    except QueryError as error:
        return give_up(experiment_nos, error)


def _unreadable(experiment_nos: list[int], error: QueryError) -> OfferCounts:
    fault = (
        f"The SQL on `offers`, `labels` and `units` failed: {error}. "
        "Guard the source against such rows."
    )
    log.warning(
        "Fairness is not audited for %s. %s", counted(len(experiment_nos), "experiment"), fault
    )
    return OfferCounts.of_faults(experiment_nos, FAMILIES, fault)


class _Counter:
    def __init__(
        self, engine: Engine, sources: Sources, designs: list[Design], run_key: str
    ) -> None:
        self.engine, self.sources, self.designs, self.run_key = engine, sources, designs, run_key

    def campaigns(self, experiment_nos: list[int]) -> OfferCounts:
        """Counts those of these experiments that the sources mention, and every campaign."""
        found = self.engine.select(
            "fairness/campaigns", sources=self.sources, windows=self._windows(experiment_nos)
        )
        offers = {
            int(experiment_no): int(n) for experiment_no, n in sorted(found.itertuples(index=False))
        }
        offers = {n: 0 for n in experiment_nos if self.designs[n].experiment.campaign} | offers
        parts, ready = [], []
        for experiment_no, count in offers.items():
            if fault := self._obstacle(self.designs[experiment_no], count):
                parts.append(OfferCounts.of_faults([experiment_no], FAMILIES, fault))
            else:
                ready.append(experiment_no)
        if ready:
            counts = _isolated(self._with_labels, ready, self._without_labels)
            parts += [counts, self._strays(counts, offers)]
        return OfferCounts.joined(parts)

    def _obstacle(self, design: Design, offers: int) -> str | None:
        if not offers:
            return "Nobody got an offer: `offers` has no rows for it in the window."
        if not self.sources.attributes:
            return "There are no groups to compare. List columns of `units` under `attributes`."
        return None if design.units else "No data: no unit is analysed."

    def _with_labels(self, experiment_nos: list[int]) -> OfferCounts:
        if self.sources.labels:
            return self._count(experiment_nos, labelled=True)
        fault = "The coverage indices need the `labels` source."
        counts = self._count(experiment_nos, labelled=False)
        return replace(
            counts, faults=OfferCounts.of_faults(experiment_nos, [COVERAGE], fault).faults
        )

    def _without_labels(self, experiment_nos: list[int], error: QueryError) -> OfferCounts:
        """If the rest can be read, `labels` was to blame."""
        if not self.sources.labels:
            return _unreadable(experiment_nos, error)
        counts = _isolated(partial(self._count, labelled=False), experiment_nos, _unreadable)
        fault = f"The SQL on `labels` failed: {error}. Guard the source against such rows."
        return OfferCounts.joined(
            [counts, OfferCounts.of_faults(experiment_nos, [COVERAGE], fault)]
        )

    def _count(self, experiment_nos: list[int], labelled: bool) -> OfferCounts:
        engine, sources = self.engine, self.sources
        designs = {experiment_no: self.designs[experiment_no] for experiment_no in experiment_nos}
        entries = entries_of(engine, sources, designs, self.run_key)
        units = engine.keep(
            "fairness/unit_offers",
            sources=sources,
            windows=self._windows(experiment_nos),
            entries=entries.analysed(designs),
            clustered=entries.clustered,
            unit_attributes=engine.subquery(
                "unit_attributes",
                sources=sources,
                attributes=sources.attributes,
                closes=max(design.experiment.window.closes for design in self.designs),
            ),
            labelled=labelled,
            ceiling=MAX_AMOUNT,
        )
        measures = ["amount", "frequency"]
        counts = count_groups(engine, units, experiment_nos, sources.attributes, measures, labelled)
        engine.drop(units)
        return counts

    def _strays(self, counts: OfferCounts, offers: dict[int, int]) -> OfferCounts:
        """Notes the offers that no analysed unit accounts for."""
        cells = counts.cells[counts.cells["measure"] == "frequency"]
        notes = [
            (
                experiment_no,
                attribute,
                f"Left out: {counted(stray, 'offer')} with no day, to no analysed unit, "
                "or from before the unit entered.",
            )
            for experiment_no, attribute, seen in cells.groupby(
                ["experiment_no", "attribute"], as_index=False
            )
            .agg(seen=("x", "sum"))
            .itertuples(index=False)
            if (stray := offers[experiment_no] - int(seen)) > 0
        ]
        return OfferCounts(
            notes=pd.DataFrame(notes, columns=["experiment_no", "attribute", "note"])
        )

    @cached_property
    def _spellings(self) -> dict[str, list[str]]:
        found = []
        for rows in filter(None, (self.sources.offers, self.sources.labels)):
            # The statements that count the source report its faults.
            with suppress(BadData):
                found += [name for [name] in self.engine.fetch("spellings", rows=rows).rows]
        return other_spellings(found, declared_names(self.engine, self.sources))

    def _windows(self, experiment_nos: list[int]) -> Sql:
        """A row for each experiment and each spelling of its name."""
        spelt = [
            (number, spelling)
            for number in experiment_nos
            for name in [self.designs[number].experiment.name]
            for spelling in (name, *self._spellings.get(name, []))
        ]
        experiment_nos = [number for number, _ in spelt]
        experiments = [self.designs[experiment_no].experiment for experiment_no in experiment_nos]
        window = self.engine.project.window
        columns = {
            "experiment_no": pa.array(experiment_nos, pa.int32()),
            "experiment": [spelling for _, spelling in spelt],
            "opens": [each.window.first for each in experiments],
            "closes": [each.window.closes for each in experiments],
            "from_entry": [self.designs[n].counts_from_entry(window) for n in experiment_nos],
        }
        return self.engine.load("windows", pa.table(columns))
