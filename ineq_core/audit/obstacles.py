"""Why an impact can get no verdict. Numbers that would mislead are removed; the others stay."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from ineq_core.audit import concentration, id_match
from ineq_core.audit.experiment import ALL
from ineq_core.audit.faults import has_no_rows, metric_faults
from ineq_core.audit.totals import Totals
from ineq_core.config import Thresholds
from ineq_core.errors import counted
from ineq_core.stats.atkinson import is_possible


class Figures(NamedTuple):
    """The numbers of some impacts, in the groups in which they stand or fall together."""

    sizes: pd.DataFrame
    means: pd.DataFrame
    within: pd.DataFrame
    sitewide: pd.DataFrame


class Reasons:
    """The first reason given for a row stands."""

    def __init__(self, rows: pd.DataFrame) -> None:
        self.rows = rows
        self.text = pd.Series(None, index=rows.index, dtype=object)

    def add(
        self,
        where: pd.Series,
        reason: str | Callable[[pd.DataFrame], object],
        *erased: pd.DataFrame,
    ) -> None:
        new = where & self.text.isna()
        if new.any():
            self.text[new] = reason if isinstance(reason, str) else reason(self.rows[new])
        if where.any():
            self.rows.loc[where, [name for figures in erased for name in figures]] = np.nan

    def add_each(self, reasons: pd.Series, *erased: pd.DataFrame) -> None:
        self.add(reasons.notna(), lambda some: reasons[some.index], *erased)


def obstacles(
    rows: pd.DataFrame, figures: Figures, totals: Totals, thresholds: Thresholds, days: int | None
) -> pd.DataFrame:
    """The rows with their figures, their `obstacle` and their `sitewide_obstacle`."""
    rows = pd.concat([rows, *figures], axis=1)
    within = _within(rows, figures, totals, thresholds, days)
    sitewide = _sitewide(rows, figures.sitewide, totals)
    return rows.assign(obstacle=within, sitewide_obstacle=within.fillna(sitewide))


def _within(
    rows: pd.DataFrame, figures: Figures, totals: Totals, thresholds: Thresholds, days: int | None
) -> pd.Series:
    reasons, indices = Reasons(rows), (figures.within, figures.sitewide)
    keys = ["experiment_no", "metric", "epsilon"]
    faults = rows[keys].merge(metric_faults(totals), how="left", on=keys)["fault"]
    reasons.add(rows["analysed_n"].isna(), "No data: no unit is analysed.")
    reasons.add_each(faults, figures.means, *indices)
    if days:
        reasons.add(rows["analysed_n"] == 0, f"Too early: no unit has had {counted(days, 'day')}.")
    reasons.add_each(id_match.obstacles(rows, totals, sitewide=False), figures.means, *indices)
    reasons.add(
        rows["analysed_active"] == 0,
        lambda some: [
            "No data: the metric's source has no rows in the window."
            if has_no_rows(totals, experiment_no, metric)
            else "All totals are zero, so there is no distribution to compare."
            for experiment_no, metric in zip(some["experiment_no"], some["metric"], strict=True)
        ],
        *indices,
    )
    reasons.add(
        rows["zeros"].isna(),
        "Control or this treatment has next to no units: no segment and phase has 2 in both. "
        "Check that `assignments` logs both.",
    )
    reasons.add(
        (rows["aversion"] >= 1) & (rows["zeros"] > 0),
        lambda some: [
            f"The total is zero for {counted(zeros, 'unit')}, and epsilon of 1 or more needs "
            "positive values. Use an epsilon below 1."
            for zeros in some["zeros"]
        ],
        *indices,
    )
    reasons.add(
        rows[["n_control", "n_treatment"]].min(axis=1) < thresholds.min_units,
        lambda some: [
            f"Too few units: each arm needs {thresholds.min_units:,}. "
            f"This treatment has {treatment:,.0f}, and control has {control:,.0f}."
            for control, treatment in zip(some["n_control"], some["n_treatment"], strict=True)
        ],
    )
    reasons.add(
        rows["fewest_active"] < thresholds.min_active_units,
        f"Too few units are above zero: each arm needs {thresholds.min_active_units:,}.",
    )
    # The numbers of a segment's few units would be as good as their own.
    few = rows[["n_control", "n_treatment"]].min(axis=1) < thresholds.min_group_units
    few &= rows["segment"].ne(ALL) & reasons.text.notna()
    reasons.add(few, "", figures.means, *indices)
    reasons.add_each(concentration.obstacles(rows, totals))
    reasons.add(
        ~np.isfinite(rows["delta"] + rows["std_error"]),
        "The index cannot be computed from these values at this epsilon.",
    )
    return reasons.text


def _sitewide(rows: pd.DataFrame, figures: pd.DataFrame, totals: Totals) -> pd.Series:
    reasons = Reasons(rows)
    reasons.add(rows["listed"].isna(), "Site-wide impact needs the `units` source.", figures)
    reasons.add(rows["listed"] == 0, "No data: `units` is empty.", figures)
    reasons.add_each(id_match.obstacles(rows, totals, sitewide=True), figures)
    reasons.add(
        rows["site_faulty"] > 0,
        lambda some: [
            f"The total is negative or unusable for {counted(count, 'unit')} of the site."
            for count in some["site_faulty"]
        ],
        figures,
    )
    reasons.add(
        (rows["aversion"] >= 1) & (rows["site_active"] < rows["site_n"]),
        "The site has totals of zero, and epsilon of 1 or more needs positive values.",
        figures,
    )
    treated = rows["sitewide_atkinson_treatment"].to_numpy(float)
    # Enrolment is random, so the targeted units may seem a little more than the site holds.
    most_enrolled = rows["site_n"] * rows["traffic"]
    reasons.add(
        rows["analysed_calendar_n"] > 1.05 * most_enrolled + 5 * np.sqrt(most_enrolled),
        "Scaled up by `traffic`, the experiment exceeds the site. Check traffic and `units`.",
        figures,
    )
    reasons.add(
        rows["delta"].notna() & ~is_possible(treated, rows["aversion"].to_numpy(float)),
        "Carried over to the site, the effect gives an impossible index. Check traffic and "
        "`units`; if they are right, the experiment has too few units for this figure.",
        figures,
    )
    return reasons.text
