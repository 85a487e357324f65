"""One experiment's counts for one attribute, as each arm's tallies."""

import zlib
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from ineq_core.audit.experiment import MISSING
from ineq_core.stats.fairness.samples import Cells, Mask, Positions, Sample, Tally
from ineq_core.stats.sums import Floats

_RATES = ("positives", "negatives")


class _Measure(NamedTuple):
    arm: Positions
    stratum: Positions
    cells: Cells
    scores: Floats
    coarse: Floats
    """A matrix that adds the histogram's columns up into the bins of the divergence."""
    ranges: list[tuple[float, float]]


class Tallies:
    def __init__(self, cells: pd.DataFrame, ranges: dict[str, list[tuple[float, float]]]) -> None:
        columns = {name: cells[name].to_numpy() for name in cells}
        self.clustered = bool(columns["block"].any())
        _, first, columns["group"] = np.unique(
            columns["place"], return_index=True, return_inverse=True
        )
        self.groups: list[str] = columns["group_name"][first].tolist()
        self.named: Mask = np.array([name != MISSING for name in self.groups])
        self._measures = {
            name: _measure(columns, name, ranges.get(name, []))
            for name in ("units", *_RATES, "amount", "frequency")
        }

    def ranges(self, measure: str) -> list[tuple[float, float]]:
        return self._measures[measure].ranges

    def arm(self, arm: int, weights: Floats | None = None) -> "Arm":
        """`weights` has a unit's weight for each stratum. Without it all units weigh the same."""
        tallies = {}
        for name, measure in self._measures.items():
            weight = (measure.arm == arm) * (1.0 if weights is None else weights[measure.stratum])
            tallies[name] = Tally.of(
                measure.cells._replace(weight=weight),
                len(self.groups),
                measure.scores,
                name in _RATES,
                (arm, zlib.crc32(name.encode())),
            )
        return Arm(self, tallies)

    def binned(self, measure: str, sample: Sample) -> Sample:
        return sample._replace(shares=sample.shares @ self._measures[measure].coarse)

    def recipients(self, arm: int, strata: int) -> Floats:
        """For each stratum, the arm's units that got an offer."""
        measure = self._measures["frequency"]
        wanted = (measure.arm == arm) & (measure.cells.x > 0)
        return np.bincount(measure.stratum, measure.cells.n * wanted, strata).astype(float)

    def blocks(self, arm: int, receiving: bool = False) -> int:
        """How many of an arm's blocks of clusters have any unit, or any that got an offer."""
        measure = self._measures["frequency" if receiving else "units"]
        wanted = (measure.arm == arm) & (measure.cells.x >= receiving)
        return 0 if measure.cells.block is None else len(set(measure.cells.block[wanted]))


@dataclass(frozen=True, eq=False)
class Arm:
    table: Tallies
    tallies: dict[str, Tally]

    @property
    def units(self) -> float:
        return float(self.tallies["units"].n.sum())

    @property
    def makes_offers(self) -> bool:
        measured = (self.tallies[name] for name in (*_RATES, "amount", "frequency"))
        return any(tally.overall.mean[0] > 0 for tally in measured)


def _measure(
    columns: dict[str, np.ndarray], name: str, ranges: list[tuple[float, float]]
) -> _Measure:
    wanted = (columns["measure"] == name) & (columns["bin"] >= 0)
    arm, stratum, group, bins, octave, n, x, xx = (
        columns[key][wanted] for key in ("arm", "stratum", "group", "bin", "octave", "n", "x", "xx")
    )
    if name in _RATES:
        # An index adds rates up, so each has both outcomes, even one that no unit has.
        fine, scores, own_bins = bins, np.array([0.0, 1.0]), np.arange(2)
    else:
        # Bins and octaves both rise with the value, so their sum orders the pairs.
        _, first, fine = np.unique(bins + octave, return_index=True, return_inverse=True)
        scores, own_bins = np.bincount(fine, x) / np.bincount(fine, n), bins[first]
    coarse = (own_bins[:, None] == np.arange(len(ranges))).astype(float)
    block = columns["block"][wanted] if columns["block"].any() else None
    return _Measure(arm, stratum, Cells(group, fine, n, x, xx, n, block), scores, coarse, ranges)
