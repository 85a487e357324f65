"""A deep dive, for a terminal."""

from rich import box
from rich.console import Console
from rich.table import Table

from ineq_core.audit.dive.model import Analysis, Arms, Breakdown, Change, DeepDive
from ineq_core.audit.experiment import ALL


def print_dive(console: Console, dive: DeepDive) -> None:
    segment = f" in {dive.segment}" * (dive.segment != ALL)
    console.print(
        f"{dive.experiment}: {dive.variant} against control on {dive.metric}{segment}, "
        f"epsilon {dive.epsilon:g}, as of {dive.as_of}\n",
        style="bold",
    )
    for sentence in filter(None, (dive.problem, *dive.summary, *dive.notes)):
        console.print(sentence)
    console.print()
    if analysis := dive.analysis:
        parts = _arms(analysis), _deciles(analysis), *map(_groups, analysis.breakdowns)
        for part in filter(lambda part: part.rows or part.caption, (*parts, _epsilons(analysis))):
            console.print(part, "")


def table(first: str, *others: str, caption: str | None = None) -> Table:
    """A column of names, and columns of figures."""
    made = Table(
        box=box.SIMPLE_HEAD,
        pad_edge=False,
        show_edge=False,
        collapse_padding=True,
        caption=caption,
        caption_justify="left",
    )
    made.add_column(first, overflow="fold")
    for heading in others:
        made.add_column(heading, justify="right", overflow="fold")
    return made


def _pair(arms: Arms, style: str) -> tuple[str, str]:
    return format(arms.control, style), format(arms.treatment, style)


def _means(arms: Arms[float]) -> tuple[str, str]:
    return _pair(arms, ",.0f" if max(arms.control, arms.treatment) >= 1000 else "#.4g")


def _change(change: Change | None, style: str = "+.1%") -> tuple[str, str]:
    if change is None:
        return "", ""
    return format(change.value, style), f"{change.low:{style}} to {change.high:{style}}"


def _arms(analysis: Analysis) -> Table:
    rows = table("", "control", "treatment", "change", "95% interval")
    rows.add_row("units", *_pair(analysis.units, ","))
    rows.add_row("mean", *_means(analysis.mean), *_change(analysis.lift))
    rows.add_row("Atkinson", *_pair(analysis.atkinson, ".4f"), *_change(analysis.delta, "+.4f"))
    rows.add_row("Gini", *_pair(analysis.gini, ".4f"))
    shares = {"zeros": analysis.zeros, "top 10%": analysis.top_10, "top 1%": analysis.top_1}
    for name, arms in shares.items():
        if arms:
            rows.add_row(f"share of {name}", *_pair(arms, ".1%"))
    return rows


def _deciles(analysis: Analysis) -> Table:
    rows = table("decile", "control", "treatment", "lift", "95% interval")
    for decile in analysis.deciles:
        name = {1: "1, least active", 10: "10, most active"}.get(decile.number, str(decile.number))
        rows.add_row(name, *_means(decile.mean), *_change(decile.lift))
    return rows


def _groups(breakdown: Breakdown) -> Table:
    notes = [breakdown.note]
    if breakdown.between and breakdown.within:
        between, within = (a.treatment - a.control for a in (breakdown.between, breakdown.within))
        notes.append(f"Delta: {between:+.4f} between groups, {within:+.4f} within them.")
    headings = "share", "control", "treatment", "lift", "95% interval"
    rows = table(breakdown.title, *headings, caption=" ".join(filter(None, notes)))
    for group in breakdown.groups:
        rows.add_row(group.name, f"{group.share:.0%}", *_means(group.mean), *_change(group.lift))
    return rows


def _epsilons(analysis: Analysis) -> Table:
    rows = table("epsilon", "delta", "95% interval", "lift net of inequality")
    for point in analysis.epsilons:
        net = f"{point.equivalent_lift:+.1%}"
        rows.add_row(f"{point.epsilon:g}", *_change(point.delta, "+.4f"), net)
    return rows
