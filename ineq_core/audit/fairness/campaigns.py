"""The numbers of the `fairness` view, for every experiment with offers. verdicts.py judges them."""

import logging
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd

from ineq_core.audit.fairness import indices
from ineq_core.audit.fairness.comparison import StratumSizes, compare, stratum_sizes
from ineq_core.audit.fairness.counts import ABSENT, INVALID, OfferCounts
from ineq_core.audit.fairness.readings import Reader
from ineq_core.audit.fairness.rows import IndexRows, Row
from ineq_core.audit.fairness.tables import Tallies
from ineq_core.audit.fairness.verdicts import unjudged
from ineq_core.audit.strata import Design
from ineq_core.config import Project
from ineq_core.errors import counted
from ineq_core.stats.clusters import MIN_CLUSTERS

log = logging.getLogger("ineq.progress")

NO_ATTRIBUTE = "(none)"
CRASHED = "ineq failed on the fairness indices"
_FAMILY = {"labels": indices.COVERAGE, "amount": indices.INTENSITY, "frequency": indices.FREQUENCY}
_UNUSABLE = {
    "labels": "a label or a decision other than 0 or 1",
    "amount": "an amount that is negative, NaN, infinite or above 1e30",
    "frequency": "a count that is negative, NaN or infinite",
}
_LACKING = {
    "labels": "from coverage: {} with no label or decision, or with conflicting labels",
    "amount": "from intensity: {} with an offer but no amount",
    "frequency": "from frequency: {} with no count",
}


def estimate(counts: OfferCounts, designs: list[Design], project: Project) -> pd.DataFrame:
    cells = dict(list(counts.cells.groupby(["experiment_no", "attribute"])))
    faults: dict[int, dict[str, str]] = defaultdict(dict)
    for experiment_no, family, fault in counts.faults.itertuples(index=False):
        faults[experiment_no].setdefault(family, fault)
    ranges: dict[int, dict[str, list[tuple[float, float]]]] = defaultdict(lambda: defaultdict(list))
    for experiment_no, measure, low, high in counts.bins.itertuples(index=False):
        ranges[experiment_no][measure].append((low, high))
    notes = defaultdict(list)
    for experiment_no, attribute, note in counts.notes.itertuples(index=False):
        notes[experiment_no, attribute].append(note)

    sizes = stratum_sizes(counts.cells, designs)

    def computed(experiment_no: int, attribute: str) -> Iterator[Row]:
        own = cells[experiment_no, attribute]
        unusable, absent = _unusable(own)
        each = _Attribute(
            designs[experiment_no], attribute, Tallies(own, ranges[experiment_no]), project
        )
        for arm in range(len(each.arms)):
            yield from each.rows(
                arm,
                sizes[experiment_no, arm],
                unusable | faults[experiment_no],
                notes[experiment_no, attribute] + absent,
            )

    def attribute_rows(experiment_no: int, attribute: str) -> list[Row]:
        reasons = faults[experiment_no]
        if (experiment_no, attribute) in cells:
            try:
                with np.errstate(all="ignore"):
                    return list(computed(experiment_no, attribute))
            except Exception as error:  # one experiment's failure must not stop the others
                log.exception("The fairness indices of one experiment failed")
                fault = f"{CRASHED} ({type(error).__name__}). Report this."
                reasons = dict.fromkeys(indices.FAMILIES, fault)
        variants = dict.fromkeys(designs[experiment_no].experiment.variants)
        return [row for variant in variants for row in _not_computed(variant, reasons)]

    rows: list[Row] = []
    for experiment_no in sorted({*faults, *(experiment_no for experiment_no, _ in cells)}):
        own = project.of(designs[experiment_no].experiment.unit_type).attributes
        attributes = list(project.fairness.audited(own)) or [NO_ATTRIBUTE]
        found = [
            row | {"experiment_no": experiment_no, "attribute": attribute}
            for attribute in attributes
            for row in attribute_rows(experiment_no, attribute)
        ]
        rule = designs[experiment_no].rule(project.window)
        shared = {"window_rule": rule, "campaign": designs[experiment_no].experiment.campaign}
        rows += [row | shared for row in found + _ranks(found)]
    return unjudged(rows)


def crashes(rows: pd.DataFrame) -> dict[int, str]:
    """The experiments whose rows of `estimate` tell of a fault of ineq's own."""
    reasons = zip(rows["experiment_no"], rows["obstacle"], strict=True)
    return {number: reason for number, reason in reasons if str(reason).startswith(CRASHED)}


class _Attribute:
    """One attribute of one experiment."""

    def __init__(self, design: Design, title: str, table: Tallies, project: Project) -> None:
        self.design, self.title, self.table = design, title, table
        self.min_gap, self.thresholds = project.fairness.of(title).min_gap, project.thresholds
        self.arms = [table.arm(arm) for arm in range(len(design.experiment.variants))]
        self.readers = [
            Reader(definition, project.thresholds.min_group_units)
            for definition in indices.DEFINITIONS
        ]

    def rows(
        self, number: int, sizes: StratumSizes, faults: dict[str, str], notes: list[str]
    ) -> Iterator[Row]:
        arm, variant = self.arms[number], self.design.experiment.variants[number]
        if not arm.units:
            faults = dict.fromkeys(indices.FAMILIES, "No data: this arm has no units.")
        elif not arm.makes_offers:
            faults = dict.fromkeys(indices.FAMILIES, "Nobody in this arm got an offer.") | faults
        yield from _not_computed(variant, faults, self.table.groups)
        fewest, needed = self.thresholds.min_group_units, self.thresholds.min_units
        comparison, more = (
            compare(self.design, self.arms, number, sizes, fewest) if number else (None, [])
        )
        obstacle = f"Too few units: an arm needs {needed:,}." if arm.units < needed else None
        if self.design.clusters and self.table.blocks(number) < MIN_CLUSTERS:
            obstacle = f"Too few clusters: an arm needs {MIN_CLUSTERS:,}."
        for reader in self.readers:
            index = reader.definition
            if index.family in faults:
                continue
            made = IndexRows(reader, arm, self.title, self.min_gap)
            if comparison:
                made.compare(comparison)
            common: Row = {"variant": variant, "family": index.family, "summary": index.summary}
            common["obstacle"] = obstacle
            if isinstance(index, indices.Index):
                yield from (common | row | {"index_name": index.name} for row in made.groups)
                if not index.has_own_summary:
                    continue
            note = " ".join([*notes, *more, *made.left_out()]) or None
            summary = {"index_name": index.summary, "note": note, "treatment": number > 0}
            yield common | made.summary | summary


def _unusable(cells: pd.DataFrame) -> tuple[dict[str, str], list[str]]:
    """The faults that unusable values cause, and notes on the values that are absent."""
    odd = cells[cells["bin"] < 0]
    found = odd.groupby(["measure", "bin"])["n"].sum().to_dict() if len(odd) else {}
    faults = {
        family: f"Found {counted(n, 'unit')} with {_UNUSABLE[measure]}. Correct or filter them."
        for measure, family in _FAMILY.items()
        if (n := found.get((measure, INVALID)))
    }
    absent = ((text, found.get((measure, ABSENT))) for measure, text in _LACKING.items())
    return faults, [f"Left out {text.format(counted(n, 'unit'))}." for text, n in absent if n]


def _not_computed(
    variant: str, faults: dict[str, str], groups: list[str] | None = None
) -> Iterator[Row]:
    """The rows of the families that have a fault: no numbers, and the reason."""
    keys: dict[tuple[str, str | None], str] = {}
    for each in indices.DEFINITIONS:
        keys[each.summary, None] = each.family
        if isinstance(each, indices.Index):
            keys |= {(each.name, group): each.family for group in groups or []}
    for (name, group), family in keys.items():
        if family in faults:
            row = {"variant": variant, "index_name": name, "group_name": group, "family": family}
            yield row | {"obstacle": faults[family]}


def _ranks(rows: list[Row]) -> list[Row]:
    """EDPD and FDPD, which rescale a raw spread from 0 to 1 across the attributes."""
    raw, ranks = defaultdict(list), []
    for row in rows:
        if row["index_name"] in indices.RANKS:
            raw[row["variant"], row["index_name"]].append(row)
    for (_, name), peers in raw.items():
        values = [row["value"] for row in peers if np.isfinite(row.get("value", np.nan))]
        for row in peers:
            rank = {key: row[key] for key in ("experiment_no", "variant", "attribute", "family")}
            rank["index_name"] = indices.RANKS[name]
            if not np.isfinite(row.get("value", np.nan)):
                rank["obstacle"] = row["obstacle"]
            elif max(values) - min(values) < 1e-10:
                rank["obstacle"] = "It ranks attributes, and needs two whose spreads differ."
            else:
                rank["value"] = (row["value"] - min(values)) / (max(values) - min(values))
                rank["obstacle"] = f"It only ranks the attributes; {name} has the verdict."
            ranks.append(rank)
    return ranks
