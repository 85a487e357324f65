"""A result as a Matplotlib chart of intervals."""

from typing import TYPE_CHECKING, NamedTuple

from matplotlib import pyplot
from matplotlib.axes import Axes

from ineq_core.audit.fairness.indices import TITLES

if TYPE_CHECKING:
    from ineq_core.api.result import Result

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


def plot(result: "Result", ax: Axes | None) -> Axes:
    intervals, title, reference = _impacts(result) if len(result.impacts) else _groups(result)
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
    ax.set_title(result.name, parse_math=False)
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def _impacts(result: "Result") -> tuple[list[_Interval], str, float]:
    rows, intervals = result.rows("impacts"), []
    several_epsilons = len({row["epsilon"] for row in rows}) > 1
    for row in rows:
        name = f"{row['variant']}: {row['metric']}" + f", ε {row['epsilon']:g}" * several_epsilons
        for prefix, scope in (("", ""), ("sitewide_", ", site-wide")):
            values = [row[prefix + each] for each in ("delta", "ci_low", "ci_high", "verdict")]
            if not prefix or values[0] is not None:
                intervals.append(_Interval(name + scope, *values))
    return intervals, "Change in the inequality index", 0


def _groups(result: "Result") -> tuple[list[_Interval], str, float]:
    """One index fits one axis: the first with a flagged group, or else the first."""
    rows = [row for row in result.rows("fairness") if row["group_name"] and not row["hidden"]]
    if not rows:
        return [], "No group is large enough to show", 0
    chosen = min(rows, key=lambda row: row["verdict"] != "disparity")
    intervals = [
        _Interval(
            f"{row['attribute']}: {row['group_name']}",
            *(row[name] for name in ("value", "ci_low", "ci_high", "verdict")),
        )
        for row in rows
        if row["index_name"] == chosen["index_name"]
    ]
    return intervals, TITLES[chosen["index_name"]], int(chosen["family"] != "coverage")
