"""When an experiment's units entered, and whether all its arms entered alike."""

import numpy as np
import pandas as pd

from ineq_core.audit.strata import Design, EntryBalance
from ineq_core.audit.totals import ARM
from ineq_core.config import Thresholds
from ineq_core.errors import listing
from ineq_core.stats import entry_balance
from ineq_core.stats.sums import Floats

ENROLMENT = {
    **dict.fromkeys(ARM, "int64"),
    "entry_day": "datetime64[s]",
    **dict.fromkeys(["n", "moved", "overridden"], "int64"),
    "assigned_day": "datetime64[s]",
}
"""The columns of sql/enrolment.sql."""


def by_arm(enrolment: pd.DataFrame) -> pd.DataFrame:
    return enrolment.groupby(ARM, as_index=False)[["n", "moved"]].sum()


def with_enrolment(
    designs: list[Design], enrolment: pd.DataFrame, thresholds: Thresholds
) -> list[Design]:
    """The designs, completed with what their entries show."""
    columns = {name: enrolment[name].to_numpy() for name in enrolment}
    completed = list(designs)
    for number, rows in enrolment.groupby("experiment_no").indices.items():
        design, analysed = designs[number], rows[columns["arm"][rows] >= 0]
        stratum, arm, day, n = (columns[c][analysed] for c in ("stratum", "arm", "entry_day", "n"))
        day = (day - np.datetime64(design.experiment.start)) // np.timedelta64(1, "D")
        tables = {}
        for each in np.unique(stratum).tolist():
            own = stratum == each
            tables[each] = np.zeros((day.max() + 1, len(design.experiment.variants)))
            tables[each][day[own], arm[own]] = n[own]
        found = {
            "first_assigned": pd.Timestamp(columns["assigned_day"][rows].min()).date(),
            "units": int(n.sum()),
            "overridden_units": int(columns["overridden"][rows].sum()),
            "balance": _balance(design, tables, thresholds) if day.any() else None,
        }
        completed[number] = design.model_copy(update=found)
    return completed


def _balance(design: Design, tables: dict[int, Floats], thresholds: Thresholds) -> EntryBalance:
    """`tables` has each stratum's new units, by day and arm."""
    p_value, worst = entry_balance.test(list(tables.values()))
    if p_value >= thresholds.entry_balance_p:
        return EntryBalance(p_value, None)
    stratum, counts = list(tables.items())[worst]
    days = listing(
        (
            f"{variant} {np.average(np.arange(len(arm)) + 1, weights=arm):.1f}"
            for variant, arm in zip(design.experiment.variants, counts.T, strict=True)
            if arm.any()
        ),
        limit=12,
    )
    place = f" in {design.strata[stratum].title}" * (len(design.strata) > 1)
    return EntryBalance(p_value, f"The arms entered on different days{place} (mean day: {days}).")
