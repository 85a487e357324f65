"""A deep dive."""

from rich.console import Console
from rich.table import Table

from ineq_core.audit.dive.model import Analysis, Arms, Breakdown, Change, DeepDive
from ineq_core.audit.experiment import ALL
from ineq_core.audit.model import Audit
from ineq_core.report.terminal import table, text
from ineq_core.report.wording import counting

_LIFTS = ["control", "treatment", "lift", "95% interval"]


def print_dive(console: Console, dive: DeepDive, audit: Audit) -> None:
    segment = f" in {dive.segment}" * (dive.segment != ALL)
    console.print(
        f"{dive.experiment}: {dive.variant} against control on {dive.metric}{segment}, "
        f"epsilon {dive.epsilon:g}, as of {dive.as_of}\n",
        style="bold",
    )
    rule = counting((dive.experiment, each) for each in audit.impacts if each.metric == dive.metric)
    for sentence in filter(None, (dive.problem, *dive.summary, *dive.notes, *rule)):
        console.print(text(sentence))
    console.print()
    if analysis := dive.analysis:
        parts = _arms(analysis), _deciles(analysis), *map(_groups, analysis.breakdowns)
        for part in filter(lambda part: part.rows or part.caption, (*parts, _epsilons(analysis))):
            console.print(part, "")


def _pair(arms: Arms, style: str) -> tuple[str, str]:
    return format(arms.control, style), format(arms.treatment, style)


def _means(arms: Arms[float]) -> tuple[str, str]:
    return _pair(arms, ",.0f" if max(arms.control, arms.treatment) >= 1000 else "#.4g")


def _change(change: Change | None, style: str = "+.1%") -> tuple[str, str]:
    if change is None:
        return "", ""
    return format(change.value, style), f"{change.low:{style}} to {change.high:{style}}"


def _arms(analysis: Analysis) -> Table:
    shares = {"zeros": analysis.zeros, "top 10%": analysis.top_10, "top 1%": analysis.top_1}
    rows = [
        ("units", *_pair(analysis.units, ",")),
        ("mean", *_means(analysis.mean), *_change(analysis.lift)),
        ("Atkinson", *_pair(analysis.atkinson, ".4f"), *_change(analysis.delta, "+.4f")),
        ("Gini", *_pair(analysis.gini, ".4f")),
        *((f"share of {name}", *_pair(arms, ".1%")) for name, arms in shares.items() if arms),
    ]
    return table([""], ["control", "treatment", "change", "95% interval"], rows)


def _deciles(analysis: Analysis) -> Table:
    ends = {1: ", least active", 10: ", most active"}
    if analysis.lower_is_better:
        ends = {1: ", lowest", 10: ", highest"}
    rows = (
        (f"{each.number}{ends.get(each.number, '')}", *_means(each.mean), *_change(each.lift))
        for each in analysis.deciles
    )
    return table(["decile"], _LIFTS, rows)


def _groups(breakdown: Breakdown) -> Table:
    notes = [breakdown.note]
    if breakdown.between and breakdown.within:
        between, within = (a.treatment - a.control for a in (breakdown.between, breakdown.within))
        notes.append(f"Delta: {between:+.4f} between groups, {within:+.4f} within them.")
    rows = (
        (group.name, f"{group.share:.0%}", *_means(group.mean), *_change(group.lift))
        for group in breakdown.groups
    )
    return table([breakdown.title], ["share", *_LIFTS], rows, " ".join(filter(None, notes)))


def _epsilons(analysis: Analysis) -> Table:
    rows = (
        (f"{point.epsilon:g}", *_change(point.delta, "+.4f"), f"{point.equivalent_lift:+.1%}")
        for point in analysis.epsilons
    )
    return table(["epsilon"], ["delta", "95% interval", "lift net of inequality"], rows)
