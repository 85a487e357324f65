"""The sample-ratio test of one experiment, with details that a person can act on."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd

from ineq_core.audit.experiment import ALL, Experiment
from ineq_core.audit.measured import Measurement
from ineq_core.audit.strata import Design
from ineq_core.config import Thresholds
from ineq_core.errors import listing
from ineq_core.stats import budget, sample_ratio
from ineq_core.stats.sums import Floats

DAYS_SHOWN = 31


def _tests(design: Design, counts: Floats) -> list[tuple[str, str, Floats, Floats]]:
    """The segment, place, counts and shares of each test."""
    several = len(design.strata) > 1
    tests = [
        (stratum.segment, f" in {stratum.title}" * several, row, np.array(stratum.shares))
        for stratum, row in zip(design.strata, counts, strict=True)
        if row.any()
    ]
    if len(tests) > 1:
        # A small loss in every stratum shows only in their sum.
        expected = sum(row.sum() * shares for _, _, row, shares in tests)
        tests.append((ALL, " over all strata", counts.sum(axis=0), expected / counts.sum()))
    return tests


def level(experiment: Experiment, thresholds: Thresholds) -> float:
    """The check fails under this p-value. It is looked at daily, so it spends over looks too."""
    return thresholds.sample_ratio_p * budget.check_factor(experiment.window.days, experiment.final)


def measure(design: Design, counts: Floats, thresholds: Thresholds) -> Iterator[Measurement]:
    """For the whole and for each segment: its splits, and the smallest corrected p-value."""
    tests, allowed = _tests(design, counts), level(design.experiment, thresholds)
    splits = defaultdict(list)
    worst: dict[str, tuple[float, int]] = {}
    for number, (segment, _, row, shares) in enumerate(tests):
        split = sample_ratio.Split(row, shares, allowed / len(tests))
        result = split.p_value, number
        for scope in dict.fromkeys((ALL, segment)):
            splits[scope].append(split)
            worst[scope] = min(worst.get(scope, result), result)
    for segment, (p_value, number) in worst.items():
        _, place, row, shares = tests[number]
        p_value = min(1.0, p_value * len(tests))
        arms = zip(design.experiment.variants, row, shares, strict=True)
        found = listing(
            (
                f"{name} {n:,.0f} ({n / row.sum():.1%}, declared {share:.1%})"
                for name, n, share in arms
            ),
            limit=12,
        )
        what = "arms' clusters" if design.clusters else "arms"
        verb = "do not fit" if p_value < allowed else "fit"
        detail = f"The {what} {verb} their weights{place}: {found}."
        yield Measurement(segment, "sample_ratio", p_value, detail, splits=splits[segment])


def by_day(design: Design, daily: pd.DataFrame, thresholds: Thresholds) -> str:
    """How the worst stratum's split went by day. `daily` is its enrolment."""
    if design.clusters:
        return "Check the weights, the bucketing and the logging. Declare a ramp with valid_from."
    arms = range(len(design.experiment.variants))
    table = daily.pivot_table("n", ["stratum", "entry_day"], "arm", "sum", 0)
    table = table.reindex(columns=arms, fill_value=0).astype(float)
    p_values = {
        stratum: sample_ratio.p_value(row.to_numpy(), np.array(design.strata[stratum].shares))
        for stratum, row in table.groupby("stratum").sum().iterrows()
    }
    days = table.loc[min(p_values, key=p_values.__getitem__)]
    counts, dates = days.to_numpy(), [pd.Timestamp(day).date() for day in days.index]

    def split(rows: Floats) -> str:
        return "/".join(f"{share:.0%}"[:-1] for share in rows.sum(axis=0) / rows.sum())

    names = listing(design.experiment.variants, 12, "/")
    change = sample_ratio.change_point(counts, thresholds.sample_ratio_p)
    advice = "No one day stands out: check the weights, the bucketing and the logging."
    if change is not None:
        advice = (
            f"The split ({names}) changed on {dates[change]}, "
            f"from {split(counts[:change])} to "
            f"{split(counts[change:])}. If that was a ramp, declare it with valid_from."
        )
    first = max(0, (change or 0) - DAYS_SHOWN // 2)
    lines = (
        f"{day} {'/'.join(f'{n:.0f}' for n in row)}"
        for day, row in zip(dates[first:], counts[first:], strict=True)
    )
    advice += " If whole accounts or the like were randomised, log their cluster_id."
    return f"{advice}\nNew units by day ({names}): {listing(lines, DAYS_SHOWN, '; ')}."
