"""Charts of impacts: across experiments, and by day."""

from collections.abc import Callable, Mapping, Sequence
from datetime import date

from ineq_core.audit.model import FLAGS, KINDS, Headline, Impact, Scope
from ineq_core.report.formats import WORDS, change, day, percent, percent_tick, tick
from ineq_core.report.plot import LETTER, WIDTHS, Axis, Line, Plot, Point, extent

NEUTRAL_LIFT = 0.02
MAX_LABELS, MAX_LABEL = 8, 28
_HEIGHT = 210


def overview(headlines: Sequence[Headline]) -> Plot | None:
    """Mean lift against inequality impact."""
    points = list(filter(None, map(_overview_point, headlines)))
    if not points:
        return None
    lifts = [-2 * NEUTRAL_LIFT, 2 * NEUTRAL_LIFT, *(point.x for point in points)]
    x = Axis.covering("Change in the average", lifts, percent_tick, steps=6)
    y = Axis.covering("Change in inequality (up is more unequal)", extent(points), tick, steps=5)
    return Plot(
        "Each experiment's change in the average against its change in inequality",
        x,
        y,
        marks=thin_labels(points, x, y, first=lambda point: abs(point.x) < NEUTRAL_LIFT),
        zone=(-NEUTRAL_LIFT, NEUTRAL_LIFT, f"Average moved less than {NEUTRAL_LIFT:.0%}"),
        legend=legend(points),
        height=_HEIGHT,
    )


def trend(history: Mapping[date, Impact], scope: Scope) -> Plot | None:
    """None with fewer than two days of numbers."""
    known = [
        Point(
            last_day.toordinal(),
            effect.value,
            effect.low,
            effect.high,
            effect.verdict,
            tip=f"{day(last_day)}: {change(effect.value)}, {WORDS[effect.verdict].lower()}",
        )
        for last_day, impact in history.items()
        if (effect := impact.effect(scope)).value is not None
    ]
    if len(known) < 2:
        return None
    first, last = int(known[0].x), int(known[-1].x)
    every = -((first - last) // 3)
    ticks = {float(n): day(date.fromordinal(n))[:-5] for n in range(last, first - 1, -every)}
    where = "across the site" if scope == "sitewide" else "within the experiment"
    return Plot(
        f"The change in inequality {where}, by day of the audit",
        Axis("Audited up to", first, last, ticks),
        Axis.covering(f"Change in inequality {where}", extent(known), tick),
        lines=[Line(known)],
        marks=known,
        legend=legend(known),
        height=150,
    )


def _overview_point(headline: Headline) -> Point | None:
    name, impact = headline.experiment, headline.impact
    if not impact or impact.lift.value is None or impact.lead.value is None:
        return None
    scope = " (site-wide)" * (impact.leading_scope == "sitewide")
    follows = impact.follows_mean and headline.verdict in FLAGS
    return Point(
        impact.lift.value,
        impact.lead.value,
        shape="follows_mean" if follows else headline.verdict,
        label=name + scope if headline.verdict in KINDS else "",
        tip=f"{name}, {impact.metric}: average {percent(impact.lift.value)}, "
        f"inequality {change(impact.lead.value)}{scope}",
        experiment=name,
    )


def _shortened(label: str) -> str:
    return label if len(label) <= MAX_LABEL else f"{label[: MAX_LABEL - 1]}…"


def thin_labels(
    points: list[Point], x: Axis, y: Axis, first: Callable[[Point], bool] = bool
) -> list[Point]:
    """Labels the `first` and then the largest, each from the width at which it covers nothing."""

    def span(point: Point, width: int, labelled: bool) -> tuple[float, float]:
        middle, reach = x.at(point.x) * width / 100, 10 + LETTER * len(point.label)
        if not labelled:
            return middle - 3, middle + 3
        leftward = x.labels_leftward(point.x)
        return (middle - reach, middle - 10) if leftward else (middle + 10, middle + reach)

    def fits(point: Point, width: int) -> bool:
        left, right = span(point, width, labelled=True)
        taken = [
            span(other, width, labelled)
            for others, labelled, clearance in ((points, False, 10), (shown, True, 15))
            for other in others
            if abs(y.at(other.y) - y.at(point.y)) * _HEIGHT / 100 < clearance
        ]
        return 0 <= left < right <= width + 12 and all(b < left or a > right for a, b in taken)

    shown: dict[Point, int] = {}
    points = [point._replace(label=_shortened(point.label)) for point in points]
    wanted = sorted(
        (point for point in points if point.label), key=lambda p: (not first(p), -abs(p.y))
    )
    for point in wanted[: 2 * MAX_LABELS]:
        for place, width in enumerate(WIDTHS):
            room = point not in shown and len(shown) < MAX_LABELS
            if room and all(fits(point, wider) for wider in WIDTHS[place:]):
                shown[point] = width
    plain = [point._replace(label="") for point in points if point not in shown]
    return plain + [point._replace(label_from=width) for point, width in shown.items()]


def legend(points: Sequence[Point]) -> dict[str, str]:
    return {shape: name for shape, name in WORDS.items() if any(p.shape == shape for p in points)}
