"""The numbers of the `impacts` view, for all comparisons at once. verdicts.py judges them."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd

from ineq_core.audit import presence
from ineq_core.audit.cluster_variance import by_students_t, cluster_sums
from ineq_core.audit.comparisons import COMPARISON, compared_strata, comparisons, scopes
from ineq_core.audit.history import adjusted_sums
from ineq_core.audit.obstacles import Figures, obstacles
from ineq_core.audit.receivers import Received, over_receivers
from ineq_core.audit.totals import (
    ARM,
    CALENDAR_HISTORY,
    HISTORY_NAMES,
    OWN_HISTORY,
    Totals,
    of_own_metrics,
)
from ineq_core.config import Project, Series
from ineq_core.errors import counted, listing
from ineq_core.stats import atkinson, contrast, level, receivers
from ineq_core.stats.sums import CROSS_NAMES, CrossSums, Floats, PowerSums

_SERIES = ["experiment_no", "metric", "epsilon"]


def estimate(totals: Totals, project: Project) -> pd.DataFrame:
    """One row for each audit, segment, treatment and series.

    `obstacle` and `sitewide_obstacle` say why a row can get no verdict; `note` qualifies it.
    """
    alike = defaultdict(list)
    for series in project.series:
        metric = project.metrics[series.metric]
        window = metric.days and project.window_of(series.metric)
        alike[metric.days, window, metric.needs_rows and series.metric].append(series)
    plain = cluster_sums(totals)
    adjusted = adjusted_sums(totals, plain, project.thresholds)
    totals = replace(totals, sums=plain)
    parts = [
        _estimate(totals, adjusted, project, series, days) for (days, *_), series in alike.items()
    ]
    parts = [of_own_metrics(part, totals.designs) for part in parts]
    order = {series: place for place, series in enumerate(project.series)}
    rows = pd.concat(parts).rename_axis("comparison").replace([np.inf, -np.inf], np.nan)
    rows["freedom"] = rows["freedom"].fillna(np.inf)  # the one figure that may be infinite
    places = [order[series] for series in map(Series, rows["metric"], rows["epsilon"])]
    return rows.iloc[np.lexsort([places, rows.index])].reset_index(drop=True)


def _estimate(
    totals: Totals,
    adjusted: pd.DataFrame | None,
    project: Project,
    series: list[Series],
    days: int | None,
) -> pd.DataFrame:
    """The rows of series that count the same units, indexed by their comparison."""
    designs, units = totals.designs, totals.units
    needs_rows = project.metrics[series[0].metric].needs_rows
    if days or needs_rows:
        units = totals.sums.merge(pd.DataFrame(series[:1]))[[*ARM, "n"]].astype(int)
        units = units[units["n"] > 0]
    strata = compared_strata(designs, units)
    rows = (
        _with_counts(comparisons(designs), strata, totals)
        .reset_index(names="comparison")
        .merge(pd.DataFrame(series), how="cross")
        .merge(totals.series, how="left", on=_SERIES)
        .merge(_analysed(totals), how="left", on=[*_SERIES, "segment"])
    )
    rows["traffic"] = np.array([each.experiment.traffic for each in designs])[rows["experiment_no"]]
    rows = _with_rules(rows, totals, project, days)
    rows["unit_type"] = rows["metric"].map(project.kind_of).astype(object)
    rows["direction"] = rows["metric"].map(project.directions).astype(object)
    rows["aversion"] = rows["epsilon"].mask(rows["direction"].eq("lower"), -rows["epsilon"])
    usable = strata[strata["usable"]]
    figures = plain = _figures(rows, usable, totals)
    if adjusted is not None:
        figures = _figures(rows, usable, replace(totals, sums=adjusted))
    figures = _with_history(figures, plain, rows[["aversion"]].to_numpy(float))
    rows = obstacles(rows, figures, totals, project.thresholds, days)
    rows = by_students_t(rows, totals).assign(rows_change=np.nan)
    if needs_rows:
        rows = presence.qualified(rows, totals, project, series[0].metric)
    rows["giver_type"] = None
    over = rows["metric"].map(lambda metric: bool(project.metrics[metric].measured_over))
    if over.any():
        rows = pd.concat([rows[~over], _over_receivers(rows[over], totals, project)]).sort_index()
    return rows.set_index("comparison")


def _over_receivers(rows: pd.DataFrame, totals: Totals, project: Project) -> pd.DataFrame:
    sizes, strata, lost = Received.of(rows, totals)
    epsilon = rows.loc[sizes.index, "aversion"].to_numpy(float)
    with np.errstate(all="ignore"):
        means = _means(strata)
        found = means | _index(strata, epsilon, means) | _net(strata, epsilon)
        found["delta_from_level"], found["p_beyond_level"] = receivers.from_level(
            strata, lost, epsilon
        )
    figures = pd.DataFrame(found, sizes.index).assign(
        is_count=0.0, variance_ratio=1.0, unadjusted_delta=found["delta"]
    )
    return over_receivers(rows, sizes, figures, totals, project)


def _with_rules(
    rows: pd.DataFrame, totals: Totals, project: Project, days: int | None
) -> pd.DataFrame:
    """Adds the rule that each row counted by, and a note where that is not the plain one."""
    settings = [project.window_of(metric) for metric in rows["metric"]]
    rules, notes = [], []
    known = rows[["experiment_no", "note", "zeroed"]].itertuples(index=False)
    for setting, (number, note, zeroed) in zip(settings, known, strict=True):
        rules.append(rule := totals.designs[number].rule(setting))
        parts = [
            note,
            zeroed > 0 and f"A negative total counts as 0, for {counted(zeroed, 'unit')}.",
            days and f"A unit counts for its first {counted(days, 'day')}, once it has had them.",
            rule != setting and "Counted over the calendar window: the arms entered differently.",
        ]
        notes.append(" ".join(part for part in parts if isinstance(part, str)) or None)
    return rows.assign(
        window_rule=pd.Series(rules, dtype=object), note=pd.Series(notes, dtype=object)
    )


def _with_counts(rows: pd.DataFrame, strata: pd.DataFrame, totals: Totals) -> pd.DataFrame:
    """Adds the arms' sizes, the share moved, and a note on what was left out."""
    sizes = ["n_control", "n_treatment"]
    used, everything = (
        part.groupby(COMPARISON)[sizes].sum() for part in (strata[strata["usable"]], strata)
    )
    rows = rows.join(used.combine_first(everything), on=COMPARISON)
    rows[sizes] = rows[sizes].astype(float).fillna(0).astype(int)
    scope = ["experiment_no", "segment"]
    counts = totals.units.merge(scopes(totals.designs)).groupby(scope)[["n", "moved"]].sum()
    rows = rows.join((counts["moved"] / counts["n"]).rename("share_moved"), on=scope)

    left_out = defaultdict(list)
    unusable = strata.loc[~strata["usable"], [*COMPARISON, "stratum", "units"]]
    for experiment_no, segment, arm, stratum, units in unusable.itertuples(index=False):
        title = totals.designs[experiment_no].strata[stratum].title
        left_out[experiment_no, segment, arm].append(f"{title} ({counted(units, 'unit')})")

    def note(key: tuple[int, str, int], moved: float) -> str | None:
        parts = []
        if key in left_out and key in used.index:
            titles = listing(left_out[key], separator="; ")
            what = "clusters" if totals.designs[key[0]].clusters else "units"
            parts.append(f"Left out, as an arm is closed or has under 2 {what}: {titles}.")
        if moved > 0:
            parts.append(f"{moved:.1%} of units moved in a ramp, which dilutes any effect.")
        return " ".join(parts) or None

    keys = rows[COMPARISON].itertuples(index=False, name=None)
    notes = [note(key, moved) for key, moved in zip(keys, rows["share_moved"], strict=True)]
    return rows.assign(note=pd.Series(notes, dtype=object))


def _analysed(totals: Totals) -> pd.DataFrame:
    """The sums over all arms of each scope. The rest of the site is what the calendar's leave."""
    sums = totals.sums.merge(scopes(totals.designs), on=["experiment_no", "stratum"])
    names = ["n", "active", "calendar_n", "calendar_x", "calendar_y"]
    return sums.groupby([*_SERIES, "segment"])[names].sum().add_prefix("analysed_").reset_index()


def _figures(rows: pd.DataFrame, usable: pd.DataFrame, totals: Totals) -> Figures:
    keys = [*_SERIES, "stratum"]
    sums = totals.sums.drop(columns=[*HISTORY_NAMES, *OWN_HISTORY, *CALENDAR_HISTORY])
    enrolled = sums.groupby(keys, as_index=False).agg(enrolled=("calendar_n", "sum"))
    paired = (
        rows[[*COMPARISON, "metric", "epsilon"]]
        .reset_index(names="row")
        .merge(usable[[*COMPARISON, "stratum", "units"]], on=COMPARISON)
        .merge(enrolled, on=keys)
        .merge(sums[sums["arm"] == 0].drop(columns="arm"), on=keys)
        .merge(sums, on=[*keys, "arm"], suffixes=("_c", "_t"))
    )
    estimable, comparison = np.unique(paired["row"].to_numpy(int), return_inverse=True)
    strata, calendar = (
        contrast.Strata(
            comparison,
            paired[units].to_numpy(float),
            PowerSums.from_columns(paired, naming + "_c"),
            PowerSums.from_columns(paired, naming + "_t"),
        )
        for units, naming in (("units", "{}"), ("enrolled", "calendar_{}"))
    )
    cross = CrossSums.from_columns(paired, [f"{name}_c" for name in CROSS_NAMES])
    some = rows.iloc[estimable]
    epsilon, arms = some["aversion"].to_numpy(float), (strata.control, strata.treatment)
    sizes = {
        "fewest_active": np.minimum(*(strata.total(arm.active) for arm in arms)),
        "zeros": np.add(*(strata.total(arm.n - arm.active) for arm in arms)),
    }
    with np.errstate(all="ignore"):
        means = _means(strata)
        index = _index(strata, epsilon, means) | _net(strata, epsilon)
        index |= _level(strata, epsilon, paired)
        rollout, correlation = contrast.rollout(strata, epsilon, _site(some, calendar, cross))
        sitewide = _sitewide(rollout, epsilon) | {"scope_correlation": correlation}
    tables = (pd.DataFrame(each, estimable) for each in (sizes, means, index, sitewide))
    return Figures(*(table.reindex(rows.index) for table in tables))


def _with_history(adjusted: Figures, plain: Figures, epsilon: Floats) -> Figures:
    """The adjusted figures, unless they are impossible, as they can be with few active units."""
    indices = adjusted.within[["atkinson_control", "atkinson_treatment"]].to_numpy(float)
    means = adjusted.means[["mean_control", "mean_treatment"]]
    possible = means.gt(0).all(axis=1) & atkinson.is_possible(indices, epsilon).all(axis=1)
    figures = Figures(*(a.where(possible, b, axis=0) for a, b in zip(adjusted, plain, strict=True)))
    within, before = figures.within, plain.within
    # The shares of active units are not adjusted, so each part of delta takes its own share.
    activity, among = before["delta_from_activity"].abs(), before["delta_among_active"].abs()
    change = (within["delta"] - before["delta"]) * (activity / (activity + among)).fillna(0)
    from_activity = before["delta_from_activity"] + change
    ratio = ((before["std_error"] / within["std_error"]) ** 2).fillna(1)
    within = within.assign(
        delta_from_activity=from_activity,
        delta_among_active=within["delta"] - from_activity,
        variance_ratio=ratio.where(within["delta"].notna()),
        unadjusted_delta=before["delta"],
    )
    return figures._replace(within=within)


def _means(strata: contrast.Strata) -> dict[str, Floats]:
    lift = contrast.lift(strata)
    return {
        "mean_control": lift.control,
        "mean_treatment": lift.treatment,
        "lift": lift.delta,
        "lift_ci_low": lift.interval[0],
        "lift_ci_high": lift.interval[1],
        "lift_p_value": contrast.two_sided_p(
            lift.treatment - lift.control, np.sqrt(lift.variance_control + lift.variance_treatment)
        ),
        "active_share_control": strata.mean(strata.control.active, strata.control.n),
        "active_share_treatment": strata.mean(strata.treatment.active, strata.treatment.n),
    }


def _index(strata: contrast.Strata, epsilon: Floats, means: dict[str, Floats]) -> dict[str, Floats]:
    index = contrast.inequality(strata, epsilon)
    from_activity = contrast.delta_from_activity(
        index, means["active_share_control"], means["active_share_treatment"], epsilon
    )
    control, treatment = (atkinson.over_mean(arm, epsilon) for arm in index[:2])
    return {
        "atkinson_control": index.control,
        "atkinson_treatment": index.treatment,
        "variance_control": index.variance_control,
        "variance_treatment": index.variance_treatment,
        "equivalent_control": means["mean_control"] * control,
        "equivalent_treatment": means["mean_treatment"] * treatment,
        "delta_from_activity": from_activity,
        "delta_among_active": index.delta - from_activity,
        **_inference(index, epsilon, ""),
    }


def _net(strata: contrast.Strata, epsilon: Floats) -> dict[str, Floats]:
    net = contrast.log_net_lift(strata, epsilon)
    return {
        "net_lift": np.expm1(net.delta),
        "net_lift_ci_low": np.expm1(net.interval[0]),
        "net_lift_ci_high": np.expm1(net.interval[1]),
        "net_lift_p_value": net.p_value,
    }


def _level(strata: contrast.Strata, epsilon: Floats, paired: pd.DataFrame) -> dict[str, Floats]:
    control, treatment = (
        level.Shape(*(paired[name + arm].to_numpy(float) for name in level.Shape._fields))
        for arm in ("_c", "_t")
    )
    found = level.from_level(strata, (control, treatment), epsilon)
    return {
        "delta_from_level": found.delta,
        "p_beyond_level": found.p_beyond,
        "is_count": found.is_count.astype(float),
    }


def _site(rows: pd.DataFrame, calendar: contrast.Strata, cross: CrossSums) -> contrast.Population:
    rest_n, *rest_sums = (
        (rows[f"site_{name}"] - rows[f"analysed_calendar_{name}"]).to_numpy(float) for name in "nxy"
    )
    return contrast.Population(
        calendar,
        cross,
        rows["analysed_calendar_n"].to_numpy(float),
        rows["traffic"].to_numpy(float),
        rest_n,
        np.where(rest_n == 0, 0.0, rest_sums),
    )


def _sitewide(index: contrast.Estimate, epsilon: Floats) -> dict[str, Floats]:
    return {
        "sitewide_atkinson_control": index.control,
        # With no error, the site of the pooled variance was impossible, so this is no figure.
        "sitewide_atkinson_treatment": np.where(np.isnan(index.std_error), np.nan, index.treatment),
        **_inference(index, epsilon, "sitewide_"),
    }


def _inference(index: contrast.Estimate, epsilon: Floats, prefix: str) -> dict[str, Floats]:
    return {
        f"{prefix}delta": index.delta,
        f"{prefix}std_error": index.std_error,
        f"{prefix}ci_low": index.interval[0],
        f"{prefix}ci_high": index.interval[1],
        f"{prefix}p_value": index.p_value,
        f"{prefix}worth": -index.delta / atkinson.over_mean(index.control, epsilon),
    }
