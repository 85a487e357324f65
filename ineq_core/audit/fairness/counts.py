"""What leaves the warehouse for an audit of fairness."""

from dataclasses import dataclass, field

import pandas as pd

INVALID, ABSENT = -1, -2
"""The bins that count values that cannot be used, and values that are not there."""

CELL_COLUMNS = {
    **dict.fromkeys(["experiment_no", "stratum", "arm", "block"], "int64"),
    **dict.fromkeys(["attribute", "group_name", "measure"], "object"),
    **dict.fromkeys(["place", "bin", "octave"], "int64"),
    **dict.fromkeys(["n", "x", "xx"], "float64"),
}


def _empty(*columns: str) -> pd.DataFrame:
    return pd.DataFrame(columns=list(columns))


@dataclass(frozen=True)
class OfferCounts:
    """In every table, `experiment_no` is a position in the run's designs."""

    cells: pd.DataFrame = field(default_factory=lambda: _empty(*CELL_COLUMNS))
    """For each stratum, arm, group and bin of a measure: n, Σx and Σx². `place` orders the groups.
    Where clusters were randomised, each `block` of them has its own rows.

    The measures are `units`; the decision among `positives` and `negatives`; `labels`, for the
    units that are in neither; `amount` among recipients; and `frequency`.
    """

    bins: pd.DataFrame = field(
        default_factory=lambda: _empty("experiment_no", "measure", "low", "high")
    )
    """The range of each bin of `amount` and `frequency`, ascending."""

    notes: pd.DataFrame = field(
        default_factory=lambda: _empty("experiment_no", "attribute", "note")
    )
    """What was banded, merged or left out."""

    faults: pd.DataFrame = field(default_factory=lambda: _empty("experiment_no", "family", "fault"))
    """Why a family of indices cannot be computed."""

    @classmethod
    def joined(cls, parts: list["OfferCounts"]) -> "OfferCounts":
        tables = {
            name: [table for part in parts if len(table := getattr(part, name))]
            for name in cls.__dataclass_fields__
        }
        return cls(**{name: pd.concat(t, ignore_index=True) for name, t in tables.items() if t})

    @classmethod
    def of_faults(cls, audits: list[int], families: list[str], fault: str) -> "OfferCounts":
        rows = [(experiment_no, family, fault) for experiment_no in audits for family in families]
        return cls(faults=pd.DataFrame(rows, columns=["experiment_no", "family", "fault"]))
