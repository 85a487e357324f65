"""Can we ship? One answer for each treatment: fail, pass, or else inconclusive."""

import math
from collections.abc import Iterator
from datetime import timedelta
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri, stdtr, stdtrit

from ineq_core.audit.budget import Budget, Tests
from ineq_core.audit.experiment import ALL, Experiment
from ineq_core.audit.level import gain
from ineq_core.audit.model import PREFIXES
from ineq_core.config import Thresholds
from ineq_core.errors import counted, listing, plural_of
from ineq_core.stats import budget

MAX_DAYS = 730
_TREATMENT = ["experiment_no", "variant"]
_WHERE = {"within": "", "sitewide": " across the site"}

Said = Iterator[tuple[int, str, str]]
"""An experiment_no, a variant and a sentence on it."""


def with_gate(
    impacts: pd.DataFrame,
    groups: pd.DataFrame,
    fairness: pd.DataFrame,
    checks: pd.DataFrame,
    doubts: dict[int, str],
    spending: Budget,
) -> pd.DataFrame:
    """Adds `gate` and `gate_reason`, which are the same in all of a treatment's rows."""
    whole = impacts[impacts["segment"].eq(ALL)]
    bounds = _bounds(whole, spending)
    failures = _by_treatment(
        _increases(impacts), _losses(groups), _disparities(fairness, whole), _worse(whole, spending)
    )
    gaps = _by_treatment(_unaudited(whole), _unchecked(whole, fairness, checks), _unread(groups))
    too_wide = _by_treatment(_too_wide(bounds[~bounds["under"]], spending))
    passes = _by_treatment(_passes(whole, spending.thresholds))

    def answer(key: tuple[int, str]) -> tuple[str, str]:
        doubt = [f"In doubt: {doubts[key[0]]}"] if key[0] in doubts else []
        if key in failures:
            return "fail", " ".join(failures[key] + doubt)
        if causes := doubt or gaps.get(key) or too_wide.get(key):
            return "inconclusive", " ".join(causes)
        return "pass", " ".join(passes[key])

    keys = list(impacts[_TREATMENT].itertuples(index=False, name=None))
    answers = {key: answer(key) for key in set(keys)}
    found = pd.DataFrame([answers[key] for key in keys], impacts.index, ["gate", "gate_reason"])
    return impacts.join(found)


def _by_treatment(*sayings: Said) -> dict[tuple[int, str], list[str]]:
    said: dict[tuple[int, str], list[str]] = {}
    for each in sayings:
        for number, variant, sentence in each:
            said.setdefault((number, variant), []).append(sentence)
    return said


def _listed(rows: pd.DataFrame, names: list[str], sentence: str) -> Said:
    """For each treatment, one sentence that lists the names of its rows."""
    named = _by_treatment(zip(rows["experiment_no"], rows["variant"], names, strict=True))
    kinds = dict(zip(rows["experiment_no"], rows.get("unit_type", ()), strict=False))
    for (number, variant), own in named.items():
        users = plural_of(kinds.get(number, "unit"))
        yield number, variant, sentence.format(listing(dict.fromkeys(own), 3), users=users)


def _increases(impacts: pd.DataFrame) -> Said:
    rose = impacts[["verdict", "sitewide_verdict"]].eq("increase").any(axis=1)
    rows = impacts[rose & ~impacts["benign"]].sort_values("position")
    rows = rows.drop_duplicates([*_TREATMENT, "metric"])
    names = [
        row.metric
        + f" in the segment '{row.segment}'" * (row.segment != ALL)
        + _WHERE["sitewide"] * (row.verdict != "increase")
        for row in rows.itertuples()
    ]
    return _listed(rows, names, "It made {} more unequal.")


def _losses(groups: pd.DataFrame) -> Said:
    rows = groups[groups["verdict"].eq("loss")].sort_values("position")
    rows = rows.drop_duplicates([*_TREATMENT, "attribute", "group_name"])
    names = [
        f"{row.attribute} {row.group_name} ({row.metric} {row.lift:+.1%})"
        for row in rows.itertuples()
    ]
    return _listed(rows, names, "A group lost: {}.")


def _disparities(fairness: pd.DataFrame, whole: pd.DataFrame) -> Said:
    kinds = whole[["experiment_no", "unit_type"]].drop_duplicates("experiment_no")
    rows = fairness[fairness["queued"]].merge(kinds)
    return _listed(rows, rows["attribute"].tolist(), "Its offers treat {users} differently by {}.")


def _worse(whole: pd.DataFrame, spending: Budget) -> Said:
    """Such a failure queues nothing, so it has an alpha of its own."""
    rows = whole[whole["verdict"].ne("not_audited")]
    worse = gain(rows, rows["net_lift"]) < 0
    adjusted = spending.apart(
        Tests(
            "gate",
            rows["experiment_no"],
            rows["net_lift_p_value"],
            subject=["net_lift", rows["variant"], rows["metric"]],
            way=[rows["epsilon"], worse],
            metric=rows["metric"],
        )
    )
    rows = rows[worse & (adjusted <= spending.thresholds.alpha)].sort_values("net_lift_p_value")
    rows = rows.drop_duplicates([*_TREATMENT, "metric"])
    names = [f"{row.metric} ({row.net_lift:+.1%})" for row in rows.itertuples()]
    return _listed(rows, names, "Taking the mean and inequality together, {users} lost in {}.")


def _unaudited(whole: pd.DataFrame) -> Said:
    site = whole["sitewide_verdict"].eq("not_audited") & whole["listed"].notna()
    rows = whole[whole["verdict"].eq("not_audited") | site]
    first = rows.drop_duplicates(_TREATMENT).set_index(_TREATMENT)
    causes = first["reason"].where(first["verdict"].eq("not_audited"), first["sitewide_reason"])
    names = [
        metric + _WHERE["sitewide"] * (verdict != "not_audited")
        for metric, verdict in zip(rows["metric"], rows["verdict"], strict=True)
    ]
    cause = causes.to_dict()
    for number, variant, sentence in _listed(rows, names, "Not audited: {}."):
        yield number, variant, f"{sentence} {cause[number, variant]}"


def _unchecked(whole: pd.DataFrame, fairness: pd.DataFrame, checks: pd.DataFrame) -> Said:
    treatments = whole[_TREATMENT].drop_duplicates()
    untested = checks[checks["passed"].isna() & checks["segment"].eq(ALL)]
    for row in treatments.merge(untested.astype({"experiment_no": int})).itertuples():
        yield row.experiment_no, row.variant, f"The {row.check_name} check is open. {row.detail}"
    summaries = fairness[fairness["group_name"].isna()]
    audited = summaries["verdict"].ne("not_audited")
    audited = audited.groupby([summaries["experiment_no"], summaries["attribute"]]).transform("any")
    rows = treatments.merge(summaries.loc[~audited.astype(bool), ["experiment_no", "attribute"]])
    yield from _listed(rows, rows["attribute"].tolist(), "Offers were not audited by {}.")


def _unread(groups: pd.DataFrame) -> Said:
    for row in groups[groups["group_name"].eq(ALL)].drop_duplicates(_TREATMENT).itertuples():
        yield row.experiment_no, row.variant, f"Its groups were not audited. {row.reason}"


def _bounds(whole: pd.DataFrame, spending: Budget) -> pd.DataFrame:
    """A row for each result that is held to the tolerance. All must be `under` it at once, so
    they need no correction among themselves."""
    scopes = []
    for scope, prefix in PREFIXES.items():
        verdict = whole[f"{prefix}verdict"]
        rows = whole[verdict.ne("not_audited") & ~(whole["benign"] & verdict.eq("increase"))]
        figures = {name: rows[prefix + name] for name in ("delta", "std_error")}
        scopes.append(
            rows[[*_TREATMENT, "metric", "epsilon", "freedom", "unit_type"]].assign(
                scope=scope, **figures
            )
        )
    bounds, thresholds = pd.concat(scopes, ignore_index=True), spending.thresholds
    room = (thresholds.tolerance - bounds["delta"]) / bounds["std_error"]
    names = [bounds[name] for name in ("variant", "metric", "epsilon", "scope")]
    freedom = bounds["freedom"].astype(float)
    adjusted = spending.over_looks(
        Tests(
            "gate", bounds["experiment_no"], stdtr(freedom, -room.astype(float)), ["bound", *names]
        )
    )
    z = -stdtrit(
        freedom, thresholds.alpha * bounds["experiment_no"].map(spending.share).astype(float)
    )
    upper = bounds["delta"] + z * bounds["std_error"]
    return bounds.assign(room=room, upper=upper, under=adjusted <= thresholds.alpha)


def _too_wide(bounds: pd.DataFrame, spending: Budget) -> Said:
    tolerance = spending.thresholds.tolerance
    for row in bounds.sort_values("room").drop_duplicates(_TREATMENT).itertuples():
        yield (
            row.experiment_no,
            row.variant,
            f"Inequality in {row.metric} may have risen{_WHERE[row.scope]} by up to "
            f"{row.upper:.3g}, and the tolerance is {tolerance:g}. "
            + _still_needed(row, spending.experiments[row.experiment_no], spending.thresholds),
        )


def _still_needed(bound: Any, experiment: Experiment, thresholds: Thresholds) -> str:
    """If the estimate stays where it is, and units keep entering at their mean pace so far."""
    if not bound.room > 0:
        return "The estimate itself is not under it, so more days are unlikely to give a pass."
    days, users = experiment.window.days, plural_of(bound.unit_type)

    def growth(day: int, final: bool) -> float:
        level = thresholds.alpha * budget.look_share(day, final, thresholds.min_days)
        return float((ndtri(level) / bound.room) ** 2)

    if not experiment.final:
        end = experiment.end and (experiment.end - experiment.start).days + 1
        for day in range(days + 1, days + MAX_DAYS):
            if end and day > end:
                break
            if (budget.is_big(day) or day == end) and day / days >= growth(day, day == end):
                return (
                    f"If {users} keep entering at this pace, a pass needs about "
                    f"{counted(day - days, 'more day')}, until the look as of "
                    f"{experiment.start + timedelta(day - 1)}."
                )
    times = growth(days, final=True)
    if times <= 1:
        return "Its end has moved, so this look is stricter than its first final one."
    needed = f"A pass needs about {np.ceil(times * 10) / 10:,.1f} times the {users}"
    more = math.ceil(days * (times - 1))
    if days == 1 or more > MAX_DAYS:
        return f"{needed}."
    needed += f": {counted(more, 'more day')} at this pace."
    return needed + " That is for a new run: a moved end gets a stricter look." * experiment.final


def _passes(whole: pd.DataFrame, thresholds: Thresholds) -> Said:
    exempt = whole["benign"] & whole[["verdict", "sitewide_verdict"]].eq("increase").any(axis=1)
    follows = "The rise of inequality in {} only follows a mean that improved."
    yield from _listed(whole[exempt], whole.loc[exempt, "metric"].tolist(), follows)
    limit = f"the tolerance of {thresholds.tolerance:g}"
    for (number, variant), some in exempt.groupby([whole[n] for n in _TREATMENT]).any().items():
        yield number, variant, f"Any {'other ' * some}rise of inequality is under {limit}."
