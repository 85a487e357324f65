"""Counts the offers of the experiments that have any. A bad row stops only its own experiment."""

import logging
from collections.abc import Callable
from dataclasses import replace

import pandas as pd
import pyarrow as pa

from ineq_core.audit.fairness.counts import OfferCounts
from ineq_core.audit.fairness.indices import COVERAGE, FAMILIES
from ineq_core.audit.strata import Design
from ineq_core.errors import counted
from ineq_core.warehouse.engine import BadData, Engine, QueryError
from ineq_core.warehouse.enrolment import enrolment
from ineq_core.warehouse.group_counts import count_groups
from ineq_core.warehouse.grouping import MAX_AMOUNT
from ineq_core.warehouse.sources import Sources
from ineq_core.warehouse.templates import Sql

log = logging.getLogger("ineq.progress")


def offer_counts(engine: Engine, sources: Sources, designs: list[Design]) -> OfferCounts:
    if not (sources.offers and designs):
        return OfferCounts()
    counter = _Counter(engine, sources, designs)
    return _isolating_faults(counter.campaigns, list(range(len(designs))))


def _isolating_faults(
    count: Callable[[list[int]], OfferCounts],
    audits: list[int],
    give_up: Callable[[list[int], str], OfferCounts] | None = None,
) -> OfferCounts:
    """A bad value fails the shared statement, so halve it until one experiment is to blame."""
    try:
        return count(audits)
    except QueryError as error:
        if isinstance(error, BadData) and len(audits) > 1:
            halves = audits[: len(audits) // 2], audits[len(audits) // 2 :]
            return OfferCounts.joined([_isolating_faults(count, each, give_up) for each in halves])
        return (give_up or _unreadable)(audits, str(error))


def _unreadable(audits: list[int], error: str) -> OfferCounts:
    fault = (
        f"The SQL on `offers`, `labels` and `units` failed: {error}. "
        "Guard the source against such rows."
    )
    log.warning("Fairness is not audited for %s. %s", counted(len(audits), "experiment"), fault)
    return OfferCounts.of_faults(audits, FAMILIES, fault)


class _Counter:
    def __init__(self, engine: Engine, sources: Sources, designs: list[Design]) -> None:
        self.engine, self.sources, self.designs = engine, sources, designs

    def campaigns(self, audits: list[int]) -> OfferCounts:
        """Counts those of these experiments that the sources mention."""
        found = self.engine.select(
            "fairness/campaigns", sources=self.sources, windows=self._windows(audits)
        )
        offers = {int(audit): int(n) for audit, n in sorted(found.itertuples(index=False))}
        parts, ready = [], []
        for audit, count in offers.items():
            if fault := self._obstacle(audit, count):
                parts.append(OfferCounts.of_faults([audit], FAMILIES, fault))
            else:
                ready.append(audit)
        if ready:
            counts = _isolating_faults(self._with_labels, ready, self._without_labels)
            parts += [counts, self._strays(counts, offers)]
        return OfferCounts.joined(parts)

    def _obstacle(self, audit: int, offers: int) -> str | None:
        if not offers:
            return "Nobody got an offer: `offers` has no rows for it in the window."
        if not self.sources.attributes:
            return "There are no groups to compare. List columns of `units` under `attributes`."
        return None

    def _with_labels(self, audits: list[int]) -> OfferCounts:
        if self.sources.labels:
            return self._count(audits, labelled=True)
        fault = "The coverage indices need the `labels` source."
        counts = self._count(audits, labelled=False)
        return replace(counts, faults=OfferCounts.of_faults(audits, [COVERAGE], fault).faults)

    def _without_labels(self, audits: list[int], error: str) -> OfferCounts:
        """If the rest can be read, `labels` was to blame."""
        if not self.sources.labels:
            return _unreadable(audits, error)
        counts = _isolating_faults(lambda some: self._count(some, labelled=False), audits)
        fault = f"The SQL on `labels` failed: {error}. Guard the source against such rows."
        return OfferCounts.joined([counts, OfferCounts.of_faults(audits, [COVERAGE], fault)])

    def _count(self, audits: list[int], labelled: bool) -> OfferCounts:
        engine, sources = self.engine, self.sources
        designs = {audit: self.designs[audit] for audit in audits}
        units = engine.keep(
            "fairness/unit_offers",
            sources=sources,
            windows=self._windows(audits),
            enrolment=enrolment(engine, sources, designs),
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
        counts = count_groups(engine, units, audits, sources.attributes, measures, labelled)
        engine.drop(units)
        nobody = sorted(set(audits) - set(counts.cells["audit"]))
        empty = OfferCounts.of_faults(nobody, FAMILIES, "No data: no unit is analysed.")
        return OfferCounts.joined([counts, empty])

    def _strays(self, counts: OfferCounts, offers: dict[int, int]) -> OfferCounts:
        """Notes the offers that no analysed unit accounts for."""
        cells = counts.cells[counts.cells["measure"] == "frequency"]
        notes = [
            (
                audit,
                attribute,
                f"Left out: {counted(stray, 'offer')} with no day or no analysed unit.",
            )
            for audit, attribute, seen in cells.groupby(["audit", "attribute"], as_index=False)
            .agg(seen=("x", "sum"))
            .itertuples(index=False)
            if (stray := offers[audit] - int(seen)) > 0
        ]
        return OfferCounts(notes=pd.DataFrame(notes, columns=["audit", "attribute", "note"]))

    def _windows(self, audits: list[int]) -> Sql:
        experiments = [self.designs[audit].experiment for audit in audits]
        columns = {
            "audit": pa.array(audits, pa.int32()),
            "experiment": [each.name for each in experiments],
            "opens": [each.window.first for each in experiments],
            "closes": [each.window.closes for each in experiments],
        }
        return self.engine.load(pa.table(columns))
