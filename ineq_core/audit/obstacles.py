"""Why an impact can get no verdict. Numbers that would mislead are removed; the others stay."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from ineq_core.audit.faults import SourceDays, metric_faults
from ineq_core.audit.totals import Totals
from ineq_core.config import Thresholds
from ineq_core.errors import counted

_MEANS = r"^(mean_|lift|active_share_)"
_SITEWIDE = r"^sitewide_"
_INDEX = rf"^(atkinson_|variance_|equivalent_|delta|std_error|ci_|p_value|worth)|{_SITEWIDE}"
_ALL = f"{_MEANS}|{_INDEX}"


class _Reasons:
    """The first reason given for a row stands."""

    def __init__(self, rows: pd.DataFrame) -> None:
        self.rows = rows
        self.text = pd.Series(None, index=rows.index, dtype=object)

    def add(
        self, where: pd.Series, reason: str | Callable[[pd.DataFrame], object], erase: str = ""
    ) -> None:
        new = where & self.text.isna()
        if new.any():
            self.text[new] = reason if isinstance(reason, str) else reason(self.rows[new])
        if erase and where.any():
            self.rows.loc[where, self.rows.filter(regex=erase).columns] = np.nan


def obstacles(rows: pd.DataFrame, totals: Totals, thresholds: Thresholds) -> pd.DataFrame:
    within = _within(rows, totals, thresholds)
    return rows.assign(obstacle=within, sitewide_obstacle=within.fillna(_sitewide(rows)))


def _within(rows: pd.DataFrame, totals: Totals, thresholds: Thresholds) -> pd.Series:
    reasons = _Reasons(rows)
    keys = ["experiment_no", "metric", "epsilon"]
    faults = rows[keys].merge(metric_faults(totals), how="left", on=keys)["fault"]
    reasons.add(rows["analysed_n"].isna(), "No data: no unit is analysed.")
    reasons.add(faults.notna(), lambda some: faults[some.index], _ALL)
    days = SourceDays(totals.days)
    reasons.add(
        rows["analysed_active"] == 0,
        lambda some: [
            "All totals are zero, so there is no distribution to compare."
            if days.health(metric, totals.designs[experiment_no].experiment.window).newest
            else "No data: the metric's source has no rows in the window."
            for experiment_no, metric in zip(some["experiment_no"], some["metric"], strict=True)
        ],
        _INDEX,
    )
    reasons.add(rows["zeros"].isna(), "No stratum has at least 2 units in both arms.")
    reasons.add(
        (rows["epsilon"] >= 1) & (rows["zeros"] > 0),
        lambda some: [
            f"The total is zero for {counted(zeros, 'unit')}, and epsilon of 1 or more needs "
            "positive values. Use an epsilon below 1."
            for zeros in some["zeros"]
        ],
        _INDEX,
    )
    reasons.add(
        (rows[["n_control", "n_treatment"]].min(axis=1) < thresholds.min_units)
        | (rows["fewest_active"] < thresholds.min_active_units),
        f"Too few units: each arm needs {thresholds.min_units:,}, "
        f"{thresholds.min_active_units:,} of them above zero.",
    )
    reasons.add(
        ~np.isfinite(rows["delta"] + rows["std_error"]),
        "The index cannot be computed from these values at this epsilon.",
    )
    return reasons.text


def _sitewide(rows: pd.DataFrame) -> pd.Series:
    reasons = _Reasons(rows)
    reasons.add(rows["listed"].isna(), "Site-wide impact needs the `units` source.", _SITEWIDE)
    reasons.add(rows["listed"] == 0, "No data: `units` is empty.", _SITEWIDE)
    reasons.add(
        rows["site_faulty"] > 0,
        lambda some: [
            f"The total is negative or unusable for {counted(count, 'unit')} of the site."
            for count in some["site_faulty"]
        ],
        _SITEWIDE,
    )
    reasons.add(
        (rows["epsilon"] >= 1) & (rows["site_active"] < rows["site_n"]),
        "The site has totals of zero, and epsilon of 1 or more needs positive values.",
        _SITEWIDE,
    )
    # Enrolment is random, so the targeted units may seem a little more than the site holds.
    most_enrolled = rows["site_n"] * rows["traffic"]
    index = rows["sitewide_atkinson_treatment"]
    reasons.add(
        (rows["analysed_n"] > 1.05 * most_enrolled + 5 * np.sqrt(most_enrolled))
        | (rows["traffic"].lt(1) & rows["delta"].notna() & ~index.between(0, 1)),
        "Scaled up by `traffic`, the experiment exceeds the site. Check traffic and `units`.",
        _SITEWIDE,
    )
    return reasons.text
