"""The numbers of the `fairness` view, for every experiment with offers. verdicts.py judges them."""

import logging
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import bdtr

from ineq_core.audit.comparisons import compared_strata
from ineq_core.audit.experiment import ALL, MISSING
from ineq_core.audit.fairness import indices
from ineq_core.audit.fairness.counts import ABSENT, INVALID, OfferCounts
from ineq_core.audit.fairness.readings import IndexReading, Reading, ShapeReading
from ineq_core.audit.fairness.rows import Comparison, IndexRows, Row
from ineq_core.audit.fairness.tables import Table
from ineq_core.audit.fairness.verdicts import unjudged
from ineq_core.audit.strata import Design
from ineq_core.config import Project
from ineq_core.errors import listing

log = logging.getLogger("ineq.progress")

NO_ATTRIBUTE = "(none)"
# Control makes next to no offers if they are too few to audit, and this much rarer as well.
_FAR_RARER = 0.1
_FAMILY = {"labels": indices.COVERAGE, "amount": indices.INTENSITY, "frequency": indices.FREQUENCY}
_UNUSABLE = {
    "labels": "a label or a decision other than 0 or 1",
    "amount": "an amount that is negative, NaN, infinite or above 1e30",
    "frequency": "a count that is negative, NaN or infinite",
}
_LACKING = {
    "labels": "from coverage: {:,.0f} units with no label or decision, or with conflicting labels",
    "amount": "from intensity: {:,.0f} recipients with no amount",
    "frequency": "from frequency: {:,.0f} units with no count",
}


def estimate(counts: OfferCounts, designs: list[Design], project: Project) -> pd.DataFrame:
    attributes = list(project.fairness.audited(project.attributes)) or [NO_ATTRIBUTE]
    cells = dict(list(counts.cells.groupby(["audit", "attribute"])))
    faults: dict[int, dict[str, str]] = defaultdict(dict)
    for audit, family, fault in counts.faults.itertuples(index=False):
        faults[audit].setdefault(family, fault)
    ranges: dict[int, dict[str, list[tuple[float, float]]]] = defaultdict(lambda: defaultdict(list))
    for audit, measure, low, high in counts.bins.itertuples(index=False):
        ranges[audit][measure].append((low, high))
    notes = defaultdict(list)
    for audit, attribute, note in counts.notes.itertuples(index=False):
        notes[audit, attribute].append(note)

    rows: list[Row] = []
    for audit in sorted({*faults, *counts.cells["audit"].unique().tolist()}):
        design, found = designs[audit], []
        for attribute in attributes:
            key, variants = (audit, attribute), design.experiment.variants
            if key not in cells:
                made = [row for v in variants for row in _not_computed(v, faults[audit])]
            else:
                try:
                    each = _Attribute(design, attribute, cells[key], ranges[audit], project)
                    made = list(each.rows(faults[audit], notes[key]))
                except Exception as error:  # one experiment's failure must not stop the others
                    log.exception("The fairness indices of one experiment failed")
                    fault = f"The indices could not be computed ({error}). Please report this."
                    everything = dict.fromkeys(indices.FAMILIES, fault)
                    made = [row for v in variants for row in _not_computed(v, everything)]
            found += [row | {"audit": audit, "attribute": attribute} for row in made]
        _rank(found)
        rows += found
    return unjudged(rows)


class _Attribute:
    def __init__(
        self,
        design: Design,
        title: str,
        cells: pd.DataFrame,
        ranges: dict[str, list[tuple[float, float]]],
        project: Project,
    ) -> None:
        self.design, self.title, self.cells = design, title, cells
        self.table = Table(cells, ranges)
        self.min_gap = project.fairness.of(title).min_gap
        self.fewest, self.min_units = (
            project.thresholds.min_group_units,
            project.thresholds.min_units,
        )

    def rows(self, faults: dict[str, str], notes: list[str]) -> Iterator[Row]:
        faults, notes = dict(faults), list(notes)
        odd = self.cells[self.cells["bin"] < 0].groupby(["measure", "bin"])["n"].sum().to_dict()
        for measure, family in _FAMILY.items():
            if n := odd.get((measure, INVALID)):
                fault = f"{n:,.0f} units have {_UNUSABLE[measure]}. Correct or filter those rows."
                faults.setdefault(family, fault)
            if n := odd.get((measure, ABSENT)):
                notes.append(f"Left out {_LACKING[measure].format(n)}.")
        for arm, variant in enumerate(self.design.experiment.variants):
            yield from self._arm_rows(arm, variant, faults, notes)

    def _arm_rows(
        self, number: int, variant: str, faults: dict[str, str], notes: list[str]
    ) -> Iterator[Row]:
        with np.errstate(all="ignore"):
            arm = self.table.arm(number)
            if not arm.units:
                faults = dict.fromkeys(indices.FAMILIES, "No data: this arm has no units.")
            elif not arm.makes_offers:
                faults = (
                    dict.fromkeys(indices.FAMILIES, "Nobody in this arm got an offer.") | faults
                )
            rows = list(_not_computed(variant, faults, self.table.groups))
            comparison, left_out = self._comparison(number) if number else (None, [])
            small = f"Too few units: an arm needs {self.min_units:,}."
            shared = {"variant": variant, "obstacle": small if arm.units < self.min_units else None}
            for definition in (*indices.INDICES, *indices.SHAPES):
                if definition.family in faults:
                    continue
                reading: Reading = (
                    IndexReading(definition, arm, self.fewest)
                    if isinstance(definition, indices.Index)
                    else ShapeReading(definition, arm, self.fewest)
                )
                made = IndexRows(reading, self.title, self.min_gap, self.fewest)
                if comparison:
                    made.compare(comparison)
                common = shared | {"family": definition.family, "summary": definition.summary}
                if isinstance(definition, indices.Index):
                    rows += [common | row | {"index_name": definition.name} for row in made.groups]
                    if definition.name == "FNR":
                        continue
                note = " ".join([*notes, *left_out, *self._not_compared(reading)]) or None
                summary = {"index_name": definition.summary, "note": note, "treatment": number > 0}
                rows.append(common | made.summary | summary)
        yield from rows

    def _not_compared(self, reading: Reading) -> Iterator[str]:
        groups = zip(self.table.groups, reading.arm.tallies["units"].n, reading.large, strict=True)
        small = []
        for name, units, large in groups:
            if name == MISSING and units:
                yield f"Left out: {units:,.0f} units without the attribute."
            elif units and not large:
                small.append(f"'{name}'")
        if small:
            yield f"Left out, with under {self.fewest} units: {listing(small)}."

    def _comparison(self, number: int) -> tuple[Comparison | None, list[str]]:
        """The arm and control over the strata that both are in, and a note on the other strata."""
        design, strata = self.design, len(self.design.strata)
        sizes = np.array(
            [self.table.units(arm, strata) for arm in range(len(design.strata[0].shares))]
        )
        usable = _usable_strata(design, sizes, number)
        left_out = [
            f"{stratum.title} ({n:,.0f} units)"
            for stratum, n in zip(design.strata, sizes.sum(axis=0) * ~usable, strict=True)
            if n
        ]
        if not usable.any():
            return None, ["Not compared with control: no stratum has 2 units in both arms."]
        note = f"Left out of the change, for an empty arm: {listing(left_out, separator='; ')}."
        notes = [note] if left_out else []
        pair = sizes[[number, 0]]
        weights = np.where(usable, sizes.sum(axis=0) / pair, 0)
        treatment, control = self.table.arm(number, weights[0]), self.table.arm(0, weights[1])

        recipients = np.array([self.table.units(a, strata, True) * usable for a in (number, 0)])
        treated, untreated = (recipients * weights).sum(axis=1)
        p_value = None
        if recipients[1].sum() < self.fewest and untreated < _FAR_RARER * treated:
            expected = np.average(
                (pair[1] / pair.sum(axis=0))[usable], weights=recipients.sum(0)[usable]
            )
            p_value = float(bdtr(recipients[1].sum(), int(recipients.sum()), expected))
            notes.append(f"No change is given: {recipients[1].sum():.0f} in control got an offer.")
        return Comparison(treatment, control, p_value), notes


def _usable_strata(design: Design, sizes: np.ndarray, number: int) -> np.ndarray:
    arm, stratum = np.nonzero(sizes)
    units = pd.DataFrame({"audit": 0, "stratum": stratum, "arm": arm, "n": sizes[arm, stratum]})
    strata = compared_strata([design], units)
    wanted = strata["usable"] & strata["segment"].eq(ALL) & strata["arm"].eq(number)
    return np.isin(np.arange(len(design.strata)), strata.loc[wanted, "stratum"])


def _not_computed(
    variant: str, faults: dict[str, str], groups: list[str] | None = None
) -> Iterator[Row]:
    """The rows of the families that have a fault: no numbers, and the reason."""
    keys: dict[tuple[str, str | None], str] = {}
    for each in (*indices.INDICES, *indices.SHAPES):
        keys[each.summary, None] = each.family
        if isinstance(each, indices.Index):
            keys |= {(each.name, group): each.family for group in groups or []}
    for (name, group), family in keys.items():
        if family in faults:
            row = {"variant": variant, "index_name": name, "group_name": group, "family": family}
            yield row | {"obstacle": faults[family]}


def _rank(rows: list[Row]) -> None:
    """Adds EDPD and FDPD, which rescale a raw spread from 0 to 1 across the attributes."""
    raw = defaultdict(list)
    for row in rows:
        if row["index_name"] in indices.RANKS:
            raw[row["variant"], row["index_name"]].append(row)
    for (_, name), peers in raw.items():
        values = [row["value"] for row in peers if np.isfinite(row.get("value", np.nan))]
        for row in peers:
            rank = {key: row[key] for key in ("audit", "variant", "attribute", "family")}
            rank["index_name"] = indices.RANKS[name]
            if not np.isfinite(row.get("value", np.nan)):
                rank["obstacle"] = row["obstacle"]
            elif max(values) - min(values) < 1e-10:
                rank["obstacle"] = "It ranks attributes, and needs two whose spreads differ."
            else:
                rank["value"] = (row["value"] - min(values)) / (max(values) - min(values))
                rank["obstacle"] = f"It only ranks the attributes; {name} has the verdict."
            rows.append(rank)
