"""A result as a Matplotlib chart of intervals."""

from collections.abc import Sequence
from typing import NamedTuple

from matplotlib import pyplot
from matplotlib.axes import Axes

from ineq_core.audit.fairness.indices import COVERAGE, TITLES
from ineq_core.audit.model import Audit, FairnessIndex, Impact
from ineq_core.report.privacy import may_name

# Shape repeats what colour says.
_MARKS = {
    "increase": ("#b3261e", "^"),
    "disparity": ("#b3261e", "D"),
    "decrease": ("#1f6f8b", "v"),
    "no_evidence": ("#555555", "o"),
    "not_audited": ("#9a6700", "x"),
}


class _Interval(NamedTuple):
    name: str
    value: float | None
    low: float | None
    high: float | None
    verdict: str


def plot(audit: Audit, ax: Axes | None) -> Axes:
    intervals, title, reference = (
        _impacts(audit.impacts) if audit.impacts else _groups(audit.fairness)
    )
    if ax is None:
        _, ax = pyplot.subplots(figsize=(7, 1.4 + 0.35 * len(intervals)), layout="constrained")
    for place, (_, value, low, high, verdict) in enumerate(intervals):
        colour, marker = _MARKS[verdict]
        if low is not None and high is not None:
            ax.hlines(place, low, high, color=colour)
        if value is not None:
            ax.plot(value, place, marker, color=colour)
    names = [f"{each.name} ({each.verdict.replace('_', ' ')})" for each in intervals]
    ax.set_yticks(range(len(intervals)), names, parse_math=False)
    ax.set_ylim(max(len(intervals), 1) - 0.5, -0.5)
    ax.axvline(reference, color="#bbbbbb", linewidth=1, zorder=0)
    ax.set_xlabel(f"{title}\nwith 95% interval")
    ax.set_title(audit.experiment, parse_math=False)
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def _impacts(impacts: Sequence[Impact]) -> tuple[list[_Interval], str, float]:
    several_epsilons = len({impact.epsilon for impact in impacts}) > 1
    intervals = []
    for impact in impacts:
        name = f"{impact.variant}: {impact.metric}" + f", ε {impact.epsilon:g}" * several_epsilons
        intervals += [
            _Interval(name + scope, effect.value, effect.low, effect.high, effect.verdict)
            for effect, scope in ((impact.within, ""), (impact.sitewide, ", site-wide"))
            if not scope or effect.value is not None
        ]
    return intervals, "Change in the inequality index", 0


def _groups(indices: Sequence[FairnessIndex]) -> tuple[list[_Interval], str, float]:
    """One index fits one axis: the first with a flagged group, or else the first."""
    shown = [each for each in indices if each.group_name and may_name(each)]
    if not shown:
        return [], "No group is large enough to show", 0
    chosen = min(shown, key=lambda each: each.verdict != "disparity")
    intervals = [
        _Interval(f"{i.attribute}: {i.group_name}", i.value, i.ci_low, i.ci_high, i.verdict)
        for i in shown
        if i.index_name == chosen.index_name
    ]
    return intervals, TITLES[chosen.index_name], int(chosen.family != COVERAGE)
