"""The groups of a deep dive: their names, their lifts, and those that explain the change."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, Self

import numpy as np
import pandas as pd
from scipy.special import ndtri

from ineq_core.audit.dive.changes import lifts
from ineq_core.audit.dive.model import Arms, Breakdown, Change, Explanation, Group
from ineq_core.audit.experiment import MISSING
from ineq_core.stats.groups import Groups
from ineq_core.stats.sums import SUM_NAMES, Floats, PowerSums

OTHER = "(other)"
INACTIVE = "none"
BANDS = 4
# A number with more values than this is cut into bands.
MAX_VALUES = 12
MIN_EXPLAINED = 0.25
MAX_EXPLANATIONS = 3

Kind = Literal["attribute", "before"]


@dataclass(frozen=True)
class Grouping:
    """Both arms in the same groups. The last is OTHER: all that are too small for their own."""

    title: str
    kind: Kind
    names: list[str]
    control: Groups
    treatment: Groups
    min_units: int

    @classmethod
    def of(cls, title: str, kind: Kind, rows: pd.DataFrame, share: Floats, min_units: int) -> Self:
        """`rows` are those of dive/groups.sql, with `side` and the stratum's position."""
        named, order = _named(rows, INACTIVE if kind == "before" else MISSING)
        group, side = pd.Index(order).get_indexer(named), rows["side"].to_numpy()
        sums = np.zeros((2, len(share), len(order), len(SUM_NAMES)))
        np.add.at(sums, (side, rows["stratum"].to_numpy(), group), rows[SUM_NAMES].to_numpy(float))
        own = (sums[..., 0].sum(axis=1).min(axis=0) >= min_units) & (np.array(order) != OTHER)
        sums = np.concatenate([sums[:, :, own], sums[:, :, ~own].sum(axis=2, keepdims=True)], 2)
        control, treatment = (Groups(share, PowerSums(*np.moveaxis(arm, 2, 0))) for arm in sums)
        names = [name for name, kept in zip(order, own, strict=True) if kept]
        return cls(title, kind, [*names, OTHER], control, treatment, min_units)

    def breakdown(self, index: Arms[float], epsilon: float) -> Breakdown:
        control, treatment = self.control, self.treatment
        means = control.means(), treatment.means()
        groups = [
            Group(
                name=name,
                units=Arms[int](control=control.units[n], treatment=treatment.units[n]),
                share=(control.size[n] + treatment.size[n]) / 2,
                mean=Arms[float](control=means[0][0][n], treatment=means[1][0][n]),
                lift=lift,
            )
            for n, (name, lift) in enumerate(zip(self.names, lifts(*means), strict=True))
            if min(control.units[n], treatment.units[n]) >= self.min_units
        ]
        between = within = note = None
        if len(groups) > 1:
            first, second = (arm.index_between(epsilon) for arm in (control, treatment))
            between = Arms[float](control=first, treatment=second)
            within = Arms[float](control=index.control - first, treatment=index.treatment - second)
        if control.units[-1] + treatment.units[-1] > 0:
            shown = any(group.name == OTHER for group in groups)
            note = (
                f"Small groups are pooled as {OTHER}."
                if shown
                else f"Groups with under {self.min_units:,} units in an arm are not shown."
            )
        elif self.names[0] == INACTIVE and self.kind == "before" and len(groups) == 1:
            note = "No unit has any activity in these days."
        return Breakdown(
            title=self.title,
            kind=self.kind,
            groups=groups,
            between=between,
            within=within,
            note=note,
        )


def explanations(
    groupings: list[Grouping],
    breakdowns: list[Breakdown],
    delta: Change,
    epsilon: float,
    alpha: float,
) -> list[Explanation]:
    """Groups without which delta shrinks beyond chance, by the share that they surely explain."""
    if delta.low <= 0 <= delta.high:
        return []
    tried = sum(len(breakdown.groups) for breakdown in breakdowns)
    margin = -ndtri(alpha / 2 / max(tried, 1))
    found = []
    for grouping, breakdown in zip(groupings, breakdowns, strict=True):
        arms = grouping.control, grouping.treatment
        (control, first), (treatment, second) = (arm.index_without(epsilon) for arm in arms)
        others = np.minimum(*(arm.units.sum() - arm.units for arm in arms))
        explained = np.minimum(1 - (treatment - control) / delta.value, 1)
        surely = explained - margin * np.sqrt(first + second) / abs(delta.value)
        for n, group in enumerate(breakdown.groups):
            large = group.name != OTHER and others[n] >= grouping.min_units
            if large and surely[n] > 0 and explained[n] >= MIN_EXPLAINED:
                explanation = Explanation(
                    breakdown=breakdown.title,
                    group=group.name,
                    lift=group.lift,
                    delta_without=treatment[n] - control[n],
                    explained=explained[n],
                )
                found.append((surely[n], explanation))
    found.sort(key=lambda pair: -pair[0])
    return [explanation for _, explanation in found[:MAX_EXPLANATIONS]]


def _named(rows: pd.DataFrame, absent: str) -> tuple[np.ndarray, list[str]]:
    """Each row's group, and the groups in the order in which they are shown."""
    amount = rows["amount"].to_numpy(float)
    known = ~np.isnan(amount)
    if not known.any():
        labels = rows["label"].to_numpy(object, na_value=absent)
        labels = np.where(rows["rare"].to_numpy(bool), OTHER, labels)
        return labels, sorted(set(labels), key=lambda name: (name == absent, name))
    values, position = np.unique(amount[known], return_inverse=True)
    units = np.bincount(position, rows["n"].to_numpy(float)[known])
    firsts, names = _bands(values, units, positive=absent == INACTIVE)
    labels = np.full(len(rows), absent, object)
    labels[known] = np.array(names, object)[np.searchsorted(firsts, amount[known], "right") - 1]
    return labels, [absent, *names] if absent == INACTIVE else [*names, absent]


def _bands(values: Floats, units: Floats, positive: bool) -> tuple[Floats, list[str]]:
    """The lowest value of each band, and its name. Bands hold about as many units each."""
    # Beyond four digits the values arrive rounded, so they can only be the edges of bands.
    exact = (values == values.round()).all() and np.abs(values).max() < 10_000
    if exact and len(values) <= MAX_VALUES and not positive:
        return values, [f"{value:.0f}" for value in values]
    below = units.cumsum() - units
    wanted = np.arange(1, BANDS) * units.sum() / BANDS
    # With much weight on one value, the nearest cut may lie on either side of it.
    cuts = np.abs(below[1:, None] - wanted).argmin(axis=0) + 1 if len(values) > 1 else []
    firsts = values[np.unique([0, *cuts])]
    edges = [f"{edge:,.10g}" for edge in firsts[1:]]
    if not edges:
        return firsts, ["some" if positive else "any value"]
    return firsts, [
        "above 0, " * positive + f"under {edges[0]}",
        *(f"{low} to under {high}" for low, high in pairwise(edges)),
        f"{edges[-1]} or more",
    ]
