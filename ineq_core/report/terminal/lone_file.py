"""The audit of a file: the numbers, then what they mean."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from ineq_core.audit.fairness.indices import COVERAGE, RANKS, TITLES
from ineq_core.audit.model import Audit, Check, FairnessIndex, GroupLift, Impact
from ineq_core.errors import counted
from ineq_core.report.losses import coverage
from ineq_core.report.offers import panels
from ineq_core.report.terminal import Cell, figure, headline, judged, table, text
from ineq_core.report.terminal.ship import gate_lines
from ineq_core.report.wording import (
    Reading,
    as_stories,
    read_check,
    read_disparity,
    read_group,
    read_impact,
)

MAX_READINGS = 6
MAX_GROUPS = 12


def describe(audit: Audit, control: str, notes: Sequence[str]) -> Group:
    parts = [*(_comparison(audit, control) if audit.impacts else _fairness(audit.fairness))]
    if notes:
        parts.append(Group(*(text(f"Note: {note}", "yellow") for note in notes)))
    return Group(*[each for part in parts for each in ("", part)][1:])


def _paragraph(reading: Reading) -> Text:
    return Text.assemble(headline(reading), " ", text(" ".join(reading.details)))


def _comparison(audit: Audit, control: str) -> Iterator[RenderableType]:
    sizes = {impact.variant: impact.units.treatment for impact in audit.impacts}
    arms = ", ".join(f"'{variant}' ({counted(n, 'unit')})" for variant, n in sizes.items())
    against = f"'{control}' ({counted(audit.impacts[0].units.control, 'unit')})"
    yield text(f"{audit.experiment}: {arms} against {against}", "bold")
    yield _impacts_table(audit.impacts)
    blocking = [read_check(check) for check in audit.checks if check.blocking]
    yield from map(_paragraph, blocking or _readings(audit.ranked))
    if audit.groups and not blocking:
        yield from _losses(audit)
    if not blocking:
        yield Group(*gate_lines(audit))
    shown = [
        check
        for check in audit.checks
        if not check.blocking
        and check.check_name != "invalid_values"  # the reading of its metric has said so
        and (check.check_name == "sample_ratio" or check.observed != 0)
    ]
    if shown:
        yield Group(*map(_check, shown))


def _impacts_table(impacts: Sequence[Impact]) -> Table:
    with_site = any(impact.sitewide.value is not None for impact in impacts)

    def cells(impact: Impact) -> Iterator[Cell]:
        yield from (impact.variant, impact.metric, f"{impact.epsilon:g}")
        yield figure(impact.lift.value, "+z.1%")
        yield figure(impact.within.value, "+z.4f")
        yield figure(impact.within.p_value, ".2g")
        yield judged(impact.within.verdict)
        if with_site:
            yield figure(impact.sitewide.value, "+z.4f")
            yield judged(impact.sitewide.verdict)

    numbers = ["epsilon", "mean", "inequality", "p", "verdict"]
    numbers += ["site-wide", "verdict"] * with_site
    return table(["variant", "metric"], numbers, map(cells, impacts))


def _losses(audit: Audit) -> Iterator[RenderableType]:
    def cells(group: GroupLift) -> Iterator[Cell]:
        yield from (group.variant, group.metric, f"{group.attribute}: {group.group_name}")
        yield from (figure(lift, "+z.1%") for lift in (group.lift, group.rest_lift))
        yield judged(group.verdict)

    rows, hidden = map(cells, audit.groups[:MAX_GROUPS]), len(audit.groups) - MAX_GROUPS
    more = f"{hidden:,} more, further from a loss: see --view groups." if hidden > 0 else None
    yield table(["variant", "metric", "group"], ["mean", "the rest", "verdict"], rows, more)
    for group in audit.losses[:MAX_READINGS]:
        yield _paragraph(read_group(group, review=False))
    yield Group(*map(text, coverage(audit.groups)))


def _readings(impacts: Sequence[Impact]) -> list[Reading]:
    stories = as_stories((impact, read_impact(impact, review=False)) for impact in impacts)
    readings = [reading for _, reading in stories]
    if len({impact.epsilon for impact in impacts}) > 1:
        readings = [
            replace(each, headline=f"At epsilon {impact.epsilon:g}: {each.headline}")
            for impact, each in stories
        ]
    readings = list(dict.fromkeys(readings))
    return [each for each in readings if len(readings) <= MAX_READINGS or each.tone != "neutral"]


def _check(check: Check) -> Text:
    title = check.check_name.replace("_", " ").capitalize()
    p_value = f" (p = {check.p_value:.2g})" if check.p_value is not None else ""
    return text(f"{title}{p_value}. {check.detail}", "" if check.passed else "yellow")


def _fairness(indices: Sequence[FairnessIndex]) -> Iterator[RenderableType]:
    # A family that was not asked for has no number anywhere, and needs no room.
    families = {index.family for index in indices if index.n is not None}
    asked = [index for index in indices if index.family in families]
    for panel in panels(asked or indices):
        reading = read_disparity(panel.lead)
        yield headline(reading)
        if panel.groups:
            yield _groups_table(panel.attribute, panel.groups)
        yield table(
            ["summary", "meaning"],
            ["value", "verdict"],
            (
                [name, TITLES[name], figure(summary.value, ".4f"), judged(summary.verdict)]
                for summary in panel.summaries
                if (name := summary.index_name) not in RANKS.values() or summary.value is not None
            ),
        )
        reasons = [
            summary.reason
            for summary in panel.summaries
            if summary.verdict != "no_evidence" and summary.index_name not in RANKS.values()
        ]
        said = dict.fromkeys([*reasons, *reading.details, *panel.notes])
        if sentences := list(filter(None, said)):
            yield Group(*map(text, sentences))
    shown = dict.fromkeys(index.index_name for index in asked if index.group_name)
    legend = [f"{name}: {TITLES[name].lower()}." for name in shown]
    yield text(" ".join([*legend, "* stands apart from the other groups."]), "dim")


def _groups_table(attribute: str, indices: Sequence[FairnessIndex]) -> Table:
    names = list(dict.fromkeys(index.index_name for index in indices))
    groups: dict[str, dict[str, Cell]] = defaultdict(dict)
    for index in indices:
        value = figure(index.value, ".1%" if index.family == COVERAGE else ".3f")
        cell = judged(index.verdict, f"*{value}") if index.verdict == "disparity" else value
        groups[str(index.group_name)][index.index_name] = cell
    rows = ([group, *(cells.get(name, "") for name in names)] for group, cells in groups.items())
    return table([attribute], names, rows)
