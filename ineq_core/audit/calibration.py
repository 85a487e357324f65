"""What A/A tests on the user's own units say of each metric."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel

from ineq_core.config import Project, Series, Thresholds
from ineq_core.errors import InputError, counted
from ineq_core.stats import atkinson, budget
from ineq_core.stats.clusters import MIN_CLUSTERS
from ineq_core.stats.rerandomise import Layout, Trials, deal, deal_blocks, wilson
from ineq_core.stats.sums import Floats, PowerSums


class Calibration(BaseModel):
    """One metric at one epsilon. docs/choosing.md describes the columns."""

    metric: str
    epsilon: float
    population: int
    size: int
    split: float
    n_control: int
    n_treatment: int
    repeats: int = 0
    atkinson: float | None = None
    false_alarm_rate: float | None = None
    false_alarm_ci_low: float | None = None
    false_alarm_ci_high: float | None = None
    paper_false_alarm_rate: float | None = None
    paper_false_alarm_ci_low: float | None = None
    paper_false_alarm_ci_high: float | None = None
    detectable_delta: float | None = None
    detectable_worth: float | None = None
    detectable_delta_single_test: float | None = None
    reason: str | None = None


class Buckets(NamedTuple):
    """What leaves the warehouse."""

    sums: dict[Series, Floats]
    """With the axes shuffle, bucket and sum."""
    faults: dict[str, str]
    """Why a metric cannot be used."""

    @property
    def filled(self) -> int:
        """The buckets that hold any unit."""
        return max(
            (int(sums[0, :, 0].astype(bool).sum()) for sums in self.sums.values()), default=0
        )


@dataclass(frozen=True)
class Plan:
    """The experiment to imitate, in buckets."""

    population: int
    size: int
    split: float
    layout: Layout
    control: int
    treatment: int
    clustered: bool
    """If so, its buckets are the blocks of an experiment's clusters."""

    @classmethod
    def of(
        cls,
        population: int,
        size: int | None,
        split: float,
        thresholds: Thresholds,
        blocks: int = 0,
    ) -> "Plan":
        size = size or population
        dealt, layout = (
            min(size, population),
            Layout(blocks, 1) if blocks else Layout.of(population),
        )
        smaller = dealt * min(split, 1 - split)
        if round(smaller) < thresholds.min_units:
            raise InputError(
                f"Splitting {counted(dealt, 'unit')} leaves {smaller:,.0f} in the smaller arm; an "
                f"audit needs {thresholds.min_units:,}. Use more units or a more even --split."
            )
        in_bucket = population / layout.buckets
        both = round(dealt / in_bucket)
        treatment = round(both * split)
        if blocks and (fewest := min(treatment, both - treatment)) < MIN_CLUSTERS:
            raise InputError(
                f"The smaller arm would get {fewest:,} of the {blocks:,} clusters, or blocks of "
                f"them, that are dealt; an audit needs {MIN_CLUSTERS:,}. "
                "Raise --size, or use a more even --split."
            )
        if min(treatment, both - treatment) < 1:
            raise InputError(
                f"An arm of {smaller:,.0f} units is smaller than one of the buckets that are "
                f"dealt, of {in_bucket:,.0f}. Raise --size, or take fewer units with --experiment."
            )
        return cls(population, size, split, layout, both - treatment, treatment, bool(blocks))

    def units(self, buckets: int) -> int:
        return round(buckets * self.population / self.layout.buckets)

    @property
    def scale(self) -> float:
        """The standard error at the size and split asked for, over that of the dealt arms."""
        dealt = 1 / self.units(self.control) + 1 / self.units(self.treatment)
        return math.sqrt(1 / (self.size * self.split * (1 - self.split)) / dealt)


def calibrations(
    buckets: Buckets, plan: Plan, project: Project, tests: int, repeats: int, seed: int
) -> list[Calibration]:
    """`tests` is how many share an experiment's error budget."""
    usable = [series for series in project.series if series.metric not in buckets.faults]
    dealt = {}
    if usable and not plan.clustered:
        sums = np.stack([buckets.sums[series] for series in usable], axis=2)
        arms = deal(sums, plan.control, plan.treatment, repeats, seed)
        dealt = dict(zip(usable, np.moveaxis(arms, 2, 0), strict=True))
    rows = []
    for series in project.series:
        if series in usable:
            everyone = PowerSums(*buckets.sums[series][0].sum(axis=0))
            if plan.clustered:
                sizes = plan.control, plan.treatment, repeats
                draw = partial(Trials.of_blocks, deal_blocks(buckets.sums[series][0], *sizes, seed))
            else:
                draw = partial(Trials.of, dealt[series])
            aversion = project.metrics[series.metric].aversion(series.epsilon)
            numbers = _measure(everyone, draw, repeats, aversion, plan, project, tests)
        else:
            numbers = {"reason": buckets.faults[series.metric]}
        rows.append(
            Calibration(
                **series._asdict(),
                population=plan.population,
                size=plan.size,
                split=plan.split,
                n_control=plan.units(plan.control),
                n_treatment=plan.units(plan.treatment),
                **numbers,
            )
        )
    return rows


def _measure(
    everyone: PowerSums,
    draw: Callable[[float, int], Trials],
    repeats: int,
    epsilon: float,
    plan: Plan,
    project: Project,
    tests: int,
) -> dict[str, object]:
    thresholds = project.thresholds
    if not everyone.active:
        return {"reason": "No unit has a total above zero in these days."}
    if epsilon >= 1 and (zeros := everyone.n - everyone.active):
        return {
            "reason": f"The total is zero for {counted(zeros, 'unit')}, and epsilon of 1 or more "
            "needs positive values. Use an epsilon below 1."
        }
    index = float(atkinson.index(everyone.x / everyone.n, everyone.y / everyone.n, epsilon))
    if index == 0:
        return {"atkinson": index, "reason": "Nothing varies, so there is no p-value."}
    trials = draw(epsilon, thresholds.min_active_units)
    notes = []
    if len(trials) < repeats:
        notes.append(
            f"In {repeats - len(trials):,} of {repeats:,} repeats an arm had under "
            f"{thresholds.min_active_units:,} units above zero, and would not be audited."
        )
    numbers: dict[str, object] = {"atkinson": index, "repeats": len(trials)}
    if len(trials):
        alpha = thresholds.alpha
        counts = {"": trials.alarms(alpha), "paper_": trials.alarms_by_the_paper(alpha)}
        for test, alarms in counts.items():
            low, high = wilson(alarms, len(trials))
            found = {"rate": alarms / len(trials), "ci_low": low, "ci_high": high}
            numbers |= {f"{test}false_alarm_{name}": value for name, value in found.items()}
        to_flag = alpha * (1 - budget.CHECKS_SHARE) * budget.FINAL_SHARE / tests
        delta = trials.detectable(to_flag, plan.scale, thresholds.min_delta)
        kept = float(atkinson.over_mean(index, epsilon))
        numbers |= {
            "detectable_delta": delta,
            "detectable_worth": delta / kept if kept > 0 else None,
            "detectable_delta_single_test": trials.detectable(alpha, plan.scale),
        }
        if plan.size > plan.population:
            notes.append(
                f"False alarms are measured on the {plan.population:,} units that there are; "
                f"the detectable delta is scaled to {plan.size:,}."
            )
    return numbers | {"reason": " ".join(notes) or None}
