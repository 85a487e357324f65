"""Charts of a deep dive."""

from collections.abc import Sequence

from ineq_core.audit.dive.model import Analysis, Breakdown, Change, Decile, Group, Lorenz
from ineq_core.report.formats import (
    number,
    percent,
    percent_tick,
    plain_tick,
    share_tick,
    tick,
)
from ineq_core.report.plot import Axis, Interval, Intervals, Line, Plot, Point, direction, extent

_USERS = Axis.covering("Share of everyone, from the lowest up", [1], share_tick, steps=5)


def deciles(analysis: Analysis, metric: str) -> Plot:
    bars = [_bar(tenth, analysis) for tenth in analysis.deciles]
    return Plot(
        f"The change in {metric} in each tenth: " + ", ".join(bar.tip for bar in bars),
        Axis("Tenths, from lowest to highest", 0.5, 10.5, {b.x: f"{b.x}" for b in bars}),
        Axis.covering(f"Change in {metric}", extent(bars), percent_tick),
        bars=bars,
    )


def groups(breakdown: Breakdown, analysis: Analysis, metric: str) -> Intervals:
    """All of a dive's breakdowns share one scale, so that noise does not look like an effect."""
    everyone = [_interval(group, analysis) for each in analysis.breakdowns for group in each.groups]
    scale = Intervals.of(f"Change in {metric}", everyone, percent_tick).x
    return Intervals(scale, [_interval(group, analysis) for group in breakdown.groups])


def lorenz(curves: Lorenz, metric: str) -> Plot:
    return Plot(
        "The Lorenz curves of control and treatment",
        _USERS,
        Axis.covering(f"Their share of all {metric}", [1], share_tick, steps=5),
        lines=[
            Line(_points(curves.units, curves.treatment), "Treatment"),
            Line(_points(curves.units, curves.control), "Control", "dashed"),
            Line(_points([0, 1], [0, 1]), "Everyone equal", "dotted"),
        ],
    )


def lorenz_gap(curves: Lorenz) -> Plot:
    return Plot(
        "Treatment's Lorenz curve less control's",
        _USERS,
        Axis.covering(
            "Change in their share, in points", curves.difference, lambda gap: tick(100 * gap)
        ),
        lines=[Line(_points(curves.units, curves.difference))],
    )


def by_epsilon(analysis: Analysis) -> list[Plot]:
    rows = analysis.epsilons
    x = Axis.covering("Epsilon", [row.epsilon for row in rows], plain_tick, steps=5)
    deltas = [Point(row.epsilon, row.delta.value, row.delta.low, row.delta.high) for row in rows]
    nets = [Point(row.epsilon, row.equivalent_lift) for row in rows]
    return [
        Plot(f"{title}, by epsilon", x, Axis.covering(title, extent(line), label), [Line(line)])
        for title, line, label in (
            ("Change in inequality", deltas, tick),
            ("Change in the average, net of inequality", nets, percent_tick),
        )
    ]


def _points(xs: Sequence[float], ys: Sequence[float]) -> list[Point]:
    return [Point(x, y) for x, y in zip(xs, ys, strict=True)]


def _estimate(lift: Change, analysis: Analysis) -> tuple[float, float, float, str]:
    return lift.value, lift.low, lift.high, direction(lift.low, lift.high, analysis.lower_is_better)


def _means(part: Decile | Group) -> str:
    return f"from {number(part.mean.control)} to {number(part.mean.treatment)}"


def _bar(tenth: Decile, analysis: Analysis) -> Point:
    tip = f"Tenth {tenth.number}: {_means(tenth)}"
    if tenth.lift is None:
        return Point(tenth.number, 0, shape="unsure", label="n/a", tip=tip)
    return Point(
        tenth.number, *_estimate(tenth.lift, analysis), tip=f"{tip} ({percent(tenth.lift.value)})"
    )


def _interval(group: Group, analysis: Analysis) -> Interval:
    if group.lift is None:
        return Interval(group.name, None, None, None, "unsure", f"Mean {_means(group)}")
    return Interval(group.name, *_estimate(group.lift, analysis), percent(group.lift.value))
