"""The groups of a deep dive: their lifts, and those that explain the change."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, Self

import numpy as np
from scipy.special import ndtri

from ineq_core.audit.dive.changes import lifts
from ineq_core.audit.dive.model import Arms, Breakdown, Change, Explanation, Group
from ineq_core.audit.groups import INACTIVE, OTHER
from ineq_core.stats.clustered_arms import ClusteredGroups
from ineq_core.stats.groups import Groups
from ineq_core.stats.sums import SUM_NAMES, Floats, PowerSums

MIN_EXPLAINED = 0.25
MAX_EXPLANATIONS = 3
MIN_BLOCKS = 5
"""Where clusters were randomised, a group needs units in so many of each arm."""


class Dimension(NamedTuple):
    title: str
    kind: Literal["attribute", "before"]


@dataclass(frozen=True)
class GroupSums:
    """Both arms in the same groups. The last is OTHER: all that are too small for their own."""

    by: Dimension
    names: list[str]
    control: Groups
    treatment: Groups
    min_units: int
    shown: list[bool]
    """Whether each is large enough."""

    @classmethod
    def of(
        cls, by: Dimension, rows: np.ndarray, share: Floats, min_units: int, clustered: bool
    ) -> Self:
        """`rows` are those of dive/groups.sql, with arms and strata numbered from 0."""
        named = rows["name"]
        order = list(dict.fromkeys(named[np.argsort(rows["place"])]))
        column = {name: number for number, name in enumerate(order)}
        # Without clusters, a stratum is one block.
        blocks, block = np.unique(rows[["stratum", "block"]], return_inverse=True)
        cell = rows["arm"], block, np.array([column[name] for name in named])
        sums = np.zeros((2, len(blocks), len(order), len(SUM_NAMES)))
        np.add.at(sums, cell, np.column_stack([rows[name] for name in SUM_NAMES]))

        def large(n: Floats) -> np.ndarray:
            spread = np.count_nonzero(n, axis=1) >= MIN_BLOCKS * clustered
            return (spread & (n.sum(axis=1) >= min_units)).all(axis=0)

        def arm(sums: Floats) -> Groups:
            if not clustered:
                return Groups(share, PowerSums(*np.moveaxis(sums, 2, 0)))
            filled = sums[..., 0].any(axis=1)
            found = PowerSums(*np.moveaxis(sums[filled], 2, 0))
            return ClusteredGroups.of(share, blocks["stratum"][filled], found)

        own = large(sums[..., 0]) & (np.array(order) != OTHER)
        sums = np.concatenate([sums[:, :, own], sums[:, :, ~own].sum(axis=2, keepdims=True)], 2)
        control, treatment = map(arm, sums)
        names = [name for name, kept in zip(order, own, strict=True) if kept]
        return cls(by, [*names, OTHER], control, treatment, min_units, large(sums[..., 0]).tolist())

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
            if self.shown[n]
        ]
        between = within = note = None
        if len(groups) > 1:
            first, second = (arm.index_between(epsilon) for arm in (control, treatment))
            between = Arms[float](control=first, treatment=second)
            within = Arms[float](control=index.control - first, treatment=index.treatment - second)
        if control.units[-1] + treatment.units[-1] > 0:
            units_enough = min(control.units[-1], treatment.units[-1]) >= self.min_units
            few = f" or {MIN_BLOCKS} clusters" if units_enough else ""
            shown = any(group.name == OTHER for group in groups)
            note = (
                f"Small groups are pooled as {OTHER}."
                if shown
                else f"Groups with under {self.min_units:,} units{few} in an arm are not shown."
            )
        elif self.names[0] == INACTIVE and self.by.kind == "before" and len(groups) == 1:
            note = "No unit has any activity in these days."
        return Breakdown(
            title=self.by.title,
            kind=self.by.kind,
            groups=groups,
            between=between,
            within=within,
            note=note,
        )


def explanations(
    groupings: list[GroupSums],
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
