"""From a subject's sums to the deep dive of one of its comparisons."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ineq_core.audit.dive import model
from ineq_core.audit.dive.breakdowns import MIN_BLOCKS, Dimension, GroupSums, explanations
from ineq_core.audit.dive.changes import change, lifts
from ineq_core.audit.dive.inputs import Comparison, Subject, SubjectSums
from ineq_core.audit.dive.model import Arms, DeepDive
from ineq_core.audit.dive.receivers import as_arms, received_histogram
from ineq_core.audit.model import FLAGS
from ineq_core.audit.refunds import REFUND_NAMES, zeroed
from ineq_core.config import Metric, Project
from ineq_core.errors import IneqError, plural_of
from ineq_core.stats import contrast
from ineq_core.stats.clustered_arms import ClusteredHistogram
from ineq_core.stats.histogram import Histogram
from ineq_core.stats.sensitivity import Distributions

EPSILONS = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9]
EPSILONS_IF_POSITIVE = [1.0, 1.5, 2.0, 2.5, 3.0]
# The curve takes the finest of these at which each step holds enough units.
LORENZ_STEPS = (100, 50, 20, 10, 5, 4, 2, 1)
_CHANGED = "The sources or settings have changed since the audit"


def dive_of(subject: Subject, comparison: Comparison, **content: Any) -> DeepDive:
    return DeepDive(
        experiment=subject.experiment,
        as_of=subject.as_of,
        segment=comparison.segment,
        variant=comparison.variant,
        metric=subject.metric,
        epsilon=subject.epsilon,
        **content,
    )


def analyse(
    subject: Subject, comparison: Comparison, sums: SubjectSums, project: Project
) -> DeepDive:
    """Raises IneqError, with the reason, if there is nothing to show."""
    epsilon, min_units = subject.aversion, project.thresholds.min_group_units
    received = bool(project.metrics[subject.metric].measured_over)
    if received:
        sums = as_arms(
            sums, subject.design.experiment.variants.index(comparison.variant), comparison.segment
        )
    units, select = _compared(subject, comparison, sums.strata)
    share, bins = units / units.sum(), select(sums.histogram)
    clustered = bool(subject.design.clusters)
    control, treatment = (
        received_histogram(own) if received else _histogram(own, share, clustered)
        for own in (bins[bins["arm"] == side] for side in (0, 1))
    )
    both = Distributions(units, control, treatment, subject.lower_is_better)
    fewest = min(control.sizes.sum(), treatment.sizes.sum())
    if fewest < min_units:
        raise IneqError(f"An arm has under {min_units:,} units, which is too few to show.")
    if clustered and min(len(set(bins["block"][bins["arm"] == s])) for s in (0, 1)) < MIN_BLOCKS:
        raise IneqError(f"An arm has under {MIN_BLOCKS} clusters, which is too few to show.")
    if (
        _is_faulty(sums.histogram, project.metrics[subject.metric])
        or min(control.mean, treatment.mean) == 0
        or (epsilon >= 1 and not both.positive)
    ):
        raise IneqError(f"{_CHANGED}, and the totals no longer have an index. Audit again.")

    groupings = _groupings(subject, select(sums.groups), share, project)
    whole = groupings[0].control.strata, groupings[0].treatment.strata
    strata = contrast.Strata(np.zeros(len(units), np.intp), units, *whole)
    if not project.metrics[subject.metric].adds_up:
        groupings = [each for each in groupings if each.by.kind != "before"]
    estimate, means = contrast.inequality(strata, np.array([epsilon])), contrast.lift(strata)
    delta = change(estimate.delta[0], estimate.std_error[0])
    index = Arms[float](control=estimate.control[0], treatment=estimate.treatment[0])
    breakdowns = [grouping.breakdown(index, epsilon) for grouping in groupings]

    def each(measure: Callable[[Histogram], Any]) -> Arms[float]:
        return Arms[float](control=measure(control), treatment=measure(treatment))

    def top(percent: int) -> Arms[float] | None:
        enough = fewest * percent >= 100 * min_units
        return each(lambda arm: 1 - arm.lorenz(1 - percent / 100)) if enough else None

    break_even = both.break_even()
    steps = next(steps for steps in LORENZ_STEPS if fewest >= steps * min_units)
    grid = np.arange(steps + 1) / steps
    analysis = model.Analysis(
        units=Arms[int](control=control.sizes.sum(), treatment=treatment.sizes.sum()),
        mean=Arms[float](control=means.control[0], treatment=means.treatment[0]),
        lift=change(means.delta[0], means.std_error[0]),
        atkinson=index,
        delta=delta,
        gini=each(lambda arm: arm.gini),
        zeros=each(lambda arm: arm.zeros),
        top_1=top(1),
        top_10=top(10),
        lorenz=model.Lorenz(
            units=grid.tolist(),
            control=control.lorenz(grid).tolist(),
            treatment=treatment.lorenz(grid).tolist(),
        ),
        deciles=_deciles(both) if steps >= 10 else [],
        breakdowns=breakdowns,
        explanations=explanations(groupings, breakdowns, delta, epsilon, project.thresholds.alpha),
        epsilons=_across_epsilons(both, epsilon),
        break_even_epsilon=break_even and abs(break_even),
        highest_epsilon=abs(both.highest_epsilon),
        # A large receiver is in both arms, so one arm cannot do without it.
        influence=None if received else _influence(both, epsilon, estimate),
        lower_is_better=subject.lower_is_better,
    )
    notes = _notes(analysis, subject, comparison, min_units)
    if received:
        receivers = plural_of(project.metrics[subject.metric].receiver)
        notes.insert(0, f"Its units are the {receivers}, each with what it got from either arm.")
    return dive_of(subject, comparison, analysis=analysis, notes=notes)


def _is_faulty(bins: np.ndarray, settings: Metric) -> bool:
    negative, *scale = (bins[name].astype(float).sum(keepdims=True) for name in REFUND_NAMES)
    return bool(bins["invalid"].any() or negative > zeroed([settings], negative, *scale))


def _compared(
    subject: Subject, comparison: Comparison, strata: np.ndarray
) -> tuple[np.ndarray, Callable[[np.ndarray], np.ndarray]]:
    """The units of each compared stratum, and a filter that keeps the comparison's rows.

    The filter numbers the strata from 0, and makes the treatment arm 1.
    """
    arm = subject.design.experiment.variants.index(comparison.variant)
    strata = strata[(strata["arm"] == arm) & (strata["segment"] == comparison.segment)]
    if not len(strata):
        raise IneqError(f"{_CHANGED}, and no units are left to compare. Audit again.")
    position = np.full(len(subject.design.strata), -1)
    position[strata["stratum"]] = np.arange(len(strata))

    def select(rows: np.ndarray) -> np.ndarray:
        rows = rows[(position[rows["stratum"]] >= 0) & np.isin(rows["arm"], (0, arm))]
        rows["stratum"], rows["arm"] = position[rows["stratum"]], rows["arm"] == arm
        return rows

    return strata["units"].astype(float), select


def _histogram(bins: np.ndarray, share: np.ndarray, clustered: bool) -> Histogram:
    columns = (bins[name].astype(float) for name in ("n", "x", "xx", "low", "high"))
    if clustered:
        block = np.unique(bins[["stratum", "block"]], return_inverse=True)[1]
        return ClusteredHistogram(share, bins["stratum"], *columns, block=block)  # type: ignore[misc]
    return Histogram(share, bins["stratum"], *columns)


def _groupings(
    subject: Subject, rows: np.ndarray, share: np.ndarray, project: Project
) -> list[GroupSums]:
    """The attributes, then earlier activity."""
    titles, days = dict.fromkeys(project.of(subject.unit_type).attributes), subject.days_before
    dimensions = {n: Dimension(title, "attribute") for n, title in enumerate(titles, 1)}
    in_blocks = bool(subject.design.clusters)
    if project.metrics[subject.metric].measured_over:
        dimensions, in_blocks = {}, True
    span = "day" if days == 1 else f"{days} days"
    dimensions[0] = Dimension(f"{subject.metric} in the {span} before", "before")
    min_units = project.thresholds.min_group_units
    return [
        GroupSums.of(by, rows[rows["breakdown"] == n], share, min_units, in_blocks)
        for n, by in dimensions.items()
    ]


def _deciles(both: Distributions) -> list[model.Decile]:
    control, treatment = (arm.slices(10) for arm in both.arms)
    return [
        model.Decile(
            number=n + 1,
            mean=Arms[float](control=control[0][n], treatment=treatment[0][n]),
            lift=lift,
        )
        for n, lift in enumerate(lifts(control, treatment))
    ]


def _across_epsilons(both: Distributions, audited: float) -> list[model.AtEpsilon]:
    shown = EPSILONS + EPSILONS_IF_POSITIVE * (both.positive or both.lower_is_better)
    epsilons = sorted({audited, *(math.copysign(each, audited) for each in shown)}, key=abs)
    estimate = both.inequality(epsilons)
    return [
        model.AtEpsilon(epsilon=abs(epsilon), delta=change(delta, std_error), equivalent_lift=lift)
        for epsilon, delta, std_error in zip(
            epsilons, estimate.delta, estimate.std_error, strict=True
        )
        # Powers of extreme totals can overflow at an epsilon that the audit did not use.
        if math.isfinite(delta + std_error + (lift := both.equivalent_lift(epsilon)))
    ]


def _influence(
    both: Distributions, epsilon: float, estimate: contrast.Estimate
) -> model.Influence | None:
    delta, std_error = estimate.delta[0], estimate.std_error[0]
    rest = both.without_strongest_unit(epsilon, delta)
    if rest is None:
        return None
    # Any unit can halve a delta that is all but zero, so the step must also stand out from noise.
    step = (delta - rest.delta) * np.sign(delta)
    return model.Influence(
        arm="treatment" if rest.side else "control",
        extreme=rest.extreme,
        delta_without=change(rest.delta, rest.std_error),
        drives=bool(step > max(abs(delta), std_error) / 2),
    )


def _notes(
    analysis: model.Analysis, subject: Subject, comparison: Comparison, min_units: int
) -> list[str]:
    notes = []
    if comparison.sitewide_verdict in FLAGS and comparison.sitewide_verdict != comparison.verdict:
        notes.append(
            f"The audit flagged a site-wide {comparison.sitewide_verdict}, which also counts the "
            "units outside the experiment. This dive looks only at those inside it."
        )
    audited = comparison.unadjusted_delta or 0.0
    if not math.isclose(analysis.delta.value, audited, rel_tol=1e-6, abs_tol=1e-9):
        notes.append(f"{_CHANGED}, which found a delta of {audited:+.4f}. Audit again to match.")
    elif comparison.delta != comparison.unadjusted_delta:
        notes.append(
            f"The audit's delta, {comparison.delta:+.4f}, is adjusted for each unit's history. "
            "These figures are not, so they differ a little and are less precise."
        )
    if subject.design.clusters:
        notes.append("Whole clusters were randomised, so the intervals are taken over those.")
    if subject.cap:
        notes.append(f"Totals are capped at {subject.cap:,.6g}, as in the audit.")
    if analysis.top_1 is None:
        parts = "top 1%" if analysis.top_10 else "top 1%, the top 10% and the deciles"
        notes.append(f"Not shown, for having under {min_units:,} units in an arm: the {parts}.")
    return notes
