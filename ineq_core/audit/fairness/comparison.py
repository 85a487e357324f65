"""A treatment and control, with their strata weighed as in every other comparison."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import bdtr

from ineq_core.audit.comparisons import compared_strata
from ineq_core.audit.experiment import ALL
from ineq_core.audit.fairness.tables import Arm
from ineq_core.audit.strata import Design
from ineq_core.errors import counted, listing

# Control makes next to no offers if they are too few to audit, and this much rarer as well.
_FAR_RARER = 0.1

StratumSizes = list[tuple[int, float, float, float, bool]]
"""stratum, units of all arms, of control, of the treatment, and whether it is usable."""


class Comparison(NamedTuple):
    treatment: Arm
    control: Arm
    no_offers_p_value: float | None
    """Set if control makes next to no offers: the chance of that, were the arms alike."""


def stratum_sizes(
    cells: pd.DataFrame, designs: list[Design]
) -> dict[tuple[int, int], StratumSizes]:
    """For each audit and treatment."""
    sizes: dict[tuple[int, int], StratumSizes] = defaultdict(list)
    if cells.empty or not any(design.strata for design in designs):
        return sizes
    # Every attribute counts every unit once.
    first = cells.groupby("experiment_no")["attribute"].transform("first")
    once = cells[cells["measure"].eq("units") & cells["attribute"].eq(first)]
    units = once.groupby(["experiment_no", "stratum", "arm"], as_index=False)[["n"]].sum()
    strata = compared_strata(designs, units)
    columns = ["experiment_no", "arm", "stratum", "units", "n_control", "n_treatment", "usable"]
    for row in strata.loc[strata["segment"] == ALL, columns].itertuples(index=False, name=None):
        sizes[row[:2]].append(row[2:])
    return sizes


def compare(
    design: Design, arms: list[Arm], number: int, sizes: StratumSizes, fewest: int
) -> tuple[Comparison | None, list[str]]:
    """The comparison of arm `number` with control, if there can be one, and notes on it."""
    used = np.array([row[:4] for row in sizes if row[4]])
    if not len(used):
        return None, ["Not compared with control: no stratum has 2 units in both arms."]
    left_out = [
        f"{design.strata[s].title} ({counted(n, 'unit')})" for s, n, *_, ok in sizes if not ok
    ]
    note = f"Left out of the change, for an empty arm: {listing(left_out, separator='; ')}."
    notes = [note] if left_out else []

    table, strata, count = arms[0].table, used[:, 0].astype(int), len(design.strata)
    units, pair = used[:, 1], used[:, 2:].T
    weights = np.zeros((2, count))
    weights[:, strata] = units / pair
    control, treatment = (
        arms[arm] if len(sizes) == 1 else table.arm(arm, weight)
        for arm, weight in zip((0, number), weights, strict=True)
    )

    recipients = np.array([table.recipients(arm, count)[strata] for arm in (0, number)])
    in_control, (untreated, treated) = recipients[0].sum(), (recipients * units / pair).sum(axis=1)
    if in_control >= fewest or untreated >= _FAR_RARER * treated:
        return Comparison(treatment, control, None), notes
    # A small control can go without offers by chance, which is no fault of the treatment.
    expected = np.average(pair[0] / pair.sum(axis=0), weights=recipients.sum(axis=0))
    p_value = float(bdtr(in_control, int(recipients.sum()), expected))
    if table.clustered:
        blocks, reached = ([table.blocks(arm, got) for arm in (0, number)] for got in (False, True))
        p_value = float(bdtr(reached[0], sum(reached), blocks[0] / sum(blocks)))
    notes.append(f"No change is given, as control made offers to {counted(in_control, 'unit')}.")
    return Comparison(treatment, control, p_value), notes
