"""The units and days that an experiment needs, if it goes like a past one."""

import math
from collections.abc import Callable

import numpy as np
import pandas as pd
from pydantic import BaseModel
from scipy.optimize import brentq
from scipy.special import ndtr, ndtri

from ineq_core.audit.experiment import ALL, Experiment
from ineq_core.audit.model import PREFIXES
from ineq_core.audit.strata import Design
from ineq_core.audit.verdicts import Results
from ineq_core.config import Thresholds
from ineq_core.stats import budget, planning
from ineq_core.stats.clusters import MIN_CLUSTERS
from ineq_core.stats.rerandomise import POWER
from ineq_core.stats.sums import Floats

MAX_DAYS = 365
_WINDOWS = 6
_OVER_RECEIVERS = "Not planned: with measured_over, the index itself changes with the traffic."


class Need(BaseModel):
    """For one metric. docs/shipping.md describes the columns."""

    metric: str
    detect: float
    units: int | None = None
    days: int | None = None
    gate_units: int | None = None
    gate_days: int | None = None
    whole_gate_units: int | None = None
    whole_gate_days: int | None = None
    reason: str | None = None


def cut_short(experiment: Experiment) -> list[Experiment]:
    """Itself as if it had ended now, after half the days, and so on. The shortest is first."""
    days = {math.ceil(experiment.window.days / 2**halvings) for halvings in range(_WINDOWS)}
    ends = (experiment.window.dates[each - 1] for each in sorted(days))
    return [Experiment(**experiment.model_dump() | {"as_of": end, "end": end}) for end in ends]


def needs(
    results: Results, enrolment: pd.DataFrame, detect: float, thresholds: Thresholds
) -> list[Need]:
    """`results` and `enrolment` are those of `cut_short`."""
    windows = [design.experiment.window for design in results.designs]
    longest, past = len(windows) - 1, windows[-1]
    entered = enrolment[enrolment["experiment_no"].eq(longest) & enrolment["arm"].ge(0)]
    day = (pd.to_datetime(entered["entry_day"]) - pd.Timestamp(past.first)).dt.days.clip(lower=0)
    new = np.bincount(day, entered["n"].astype(float), past.days).astype(float)
    units = planning.enrolled(new, max(MAX_DAYS, past.days))

    evidence = results.evidence.query("experiment_no == @longest and kind == 'inequality'")
    levels = evidence.groupby("metric")["level"].min()
    to_pass = -ndtri(thresholds.alpha * budget.FINAL_SHARE)
    impacts = results.impacts[results.impacts["segment"].eq(ALL)]
    impacts = impacts.assign(days=[windows[number].days for number in impacts["experiment_no"]])

    def passing(errors: Floats) -> Floats:
        return ndtr(thresholds.tolerance / errors - to_pass).prod(axis=0)

    def first(power: Callable[[Floats], Floats], errors: Floats, prefix: str) -> dict[str, object]:
        """The first day with enough power, and the least units that give it in so many days.

        If no day has, they are the units for the past experiment's own length.
        """
        enough = np.flatnonzero(power(errors) >= POWER)
        at = enough[0] if len(enough) else past.days - 1
        then = errors[:, [at]]
        growth = brentq(lambda log: power(then / np.exp(log / 2))[0] - POWER, -800, 100)
        least = max(units[at] * np.exp(growth), 2 * thresholds.min_units)
        days = int(at) + 1 if len(enough) else None
        return {f"{prefix}units": math.ceil(least), f"{prefix}days": days}

    rows, widest = [], []
    for metric, own in impacts.groupby("metric", sort=False):
        row: dict[str, object] = {"metric": metric, "detect": detect}
        unaudited = own[own["days"].eq(past.days) & own["verdict"].eq("not_audited")]
        if len(unaudited):
            rows.append(row | {"reason": f"Not audited. {unaudited['reason'].iloc[0]}"})
            continue
        if own["giver_type"].notna().any():
            rows.append(row | {"reason": _OVER_RECEIVERS})
            continue
        within, *sitewide = (_errors(own, prefix, units) for prefix in PREFIXES.values())
        to_flag = -ndtri(levels.get(metric, thresholds.alpha) / 2)

        def flagging(errors: Floats, to_flag: float = to_flag) -> Floats:
            return ndtr(detect / errors - np.maximum(to_flag, thresholds.min_delta / errors))[0]

        widest.append(np.vstack([within, *sitewide]).max(axis=0))
        row |= first(flagging, within, "") | first(passing, widest[-1][None], "gate_")
        notes = _reason([row["days"], row["gate_days"]], past.days), _clusters(results.designs[-1])
        rows.append(row | {"reason": " ".join(filter(None, notes)) or None})
    whole = first(passing, np.array(widest), "whole_gate_") if len(widest) == len(rows) else {}
    return [Need.model_validate(row | whole) for row in rows]


def _errors(impacts: pd.DataFrame, prefix: str, units: Floats) -> Floats:
    """One row by day, for the treatment and epsilon that vary most; none without this scope."""
    errors = impacts[f"{prefix}std_error"].where(impacts[f"{prefix}verdict"].ne("not_audited"))
    measured = errors.fillna(np.inf).groupby(impacts["days"]).max()
    if not np.isfinite(measured.iloc[-1]):
        return np.empty((0, len(units)))
    measured = measured[np.isfinite(measured)]
    return planning.std_errors(measured.index.to_numpy(float), measured.to_numpy(), units)[None]


def _clusters(design: Design) -> str | None:
    if not design.clusters:
        return None
    size = design.units / max(design.analysed_clusters, 1)
    return (
        f"That is for clusters like these, of {size:,.1f} units on average. An arm needs "
        f"{MIN_CLUSTERS}, and with few it takes somewhat more units."
    )


def _reason(days: list[object], known: int) -> str | None:
    if None in days:
        return (
            f"At this pace, {MAX_DAYS} days bring too few units. Where there are no days, the "
            f"units are those needed in {known:,}."
        )
    if any(isinstance(each, int) and each > known for each in days):
        return f"Beyond day {known:,}, enrolment and variance are extrapolated."
    return None
