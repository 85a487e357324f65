"""Names the groups of a breakdown: labels as they are, and numbers by value or in bands."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from ineq_core.audit.experiment import MISSING
from ineq_core.audit.fairness.counts import OTHER, band_names
from ineq_core.config.fairness import AttributeSettings
from ineq_core.stats.sums import Floats

INACTIVE = "none"
# From here on whole numbers leave the warehouse rounded, and can only be the edges of bands.
EXACT_BELOW = 10_000


@dataclass(frozen=True)
class Dimension:
    title: str
    kind: Literal["attribute", "before"]
    settings: AttributeSettings

    @classmethod
    def before(cls, metric: str, days: int) -> Self:
        span = "day" if days == 1 else f"{days} days"
        return cls(f"{metric} in the {span} before", "before", AttributeSettings(bands=4))

    def groups(self, rows: np.ndarray) -> tuple[np.ndarray, list[str]]:
        """The group of each row of dive/groups.sql, and all groups in the order to show them."""
        absent = INACTIVE if self.kind == "before" else MISSING
        amount = rows["amount"]
        known = ~np.isnan(amount)
        if not known.any():
            labels = np.where(rows["label"] == "", absent, rows["label"])
            labels = np.where(rows["rare"], OTHER, labels)
            return labels, sorted(set(labels), key=lambda name: (name == absent, name))
        # Three steps of 0.1 must be 0.3 again.
        tidied = [float(f"{value:.12g}") for value in amount[known]]
        values, position = np.unique(tidied, return_inverse=True)
        units = np.bincount(position, rows["n"][known]).astype(float)
        edges, names = self._bands(values, units)
        labels = np.full(len(rows), absent, object)
        labels[known] = np.array(names, object)[np.searchsorted(edges, tidied, "right")]
        return labels, [absent, *names] if self.kind == "before" else [*names, absent]

    def _bands(self, values: Floats, units: Floats) -> tuple[Floats, list[str]]:
        """The values at which the second and later bands begin, and the names of all."""
        bands, before = self.settings.bands, self.kind == "before"
        whole = (values == values.round()).all() and np.abs(values).max() < EXACT_BELOW
        asked_for = "bands" in self.settings.model_fields_set
        if isinstance(bands, list):
            edges = np.array(bands)
        elif len(values) <= (bands if asked_for else self.settings.max_groups):
            edges = values[1:]
            if whole and not before:
                return edges, [f"{value:.0f}" for value in values]
            if not edges.size:
                return edges, ["some" if before else "any value"]
        else:
            # With many units on one value, the nearest cut may lie on either side of it.
            wanted = np.arange(1, bands) * units.sum() / bands
            nearest = np.abs(units.cumsum()[:-1, None] - wanted).argmin(axis=0)
            edges = values[np.unique(nearest) + 1]
        lowest, *others = band_names([f"{edge:.12g}" for edge in edges])
        return edges, ["above 0, " * before + lowest, *others]
