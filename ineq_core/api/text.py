"""A result for a terminal: the numbers, then what they mean."""

import io
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from rich import box
from rich.console import Console, Group, JustifyMethod, RenderableType
from rich.table import Table
from rich.text import Text

from ineq_core.api.result import NO_REST, Result
from ineq_core.audit.fairness.indices import COVERAGE, RANKS, TITLES
from ineq_core.audit.wording import Reading, Row, one_line, read_check, read_impact
from ineq_core.errors import counted
from ineq_core.report.offers import panels
from ineq_core.report.privacy import shown_fairness

MAX_READINGS = 6
_TONES = {"bad": "bold red", "good": "bold green", "neutral": "bold", "unknown": "bold yellow"}
_STYLES = {"increase": "red", "disparity": "red", "not_audited": "yellow"}
_HEADLINES = {
    "disparity": ("Offers treat users differently by {}.", "bad"),
    "no_evidence": ("There is no evidence that offers treat users differently by {}.", "neutral"),
    "not_audited": ("Offers were not audited by {}. This is not a pass.", "unknown"),
}


def as_plain_text(described: RenderableType) -> str:
    page = io.StringIO()
    Console(file=page, width=100, color_system=None, force_jupyter=False).print(described)
    return "\n".join(line.rstrip() for line in page.getvalue().splitlines())


def describe(result: Result) -> Group:
    parts = [*_comparison(result)] if len(result.impacts) else [*_fairness(result)]
    if result.notes:
        parts.append(Group(*(_text(f"Note: {note}", "yellow") for note in result.notes)))
    return Group(*[each for part in parts for each in ("", part)][1:])


def _text(text: str, style: str = "") -> Text:
    return Text(one_line(text), style)


def _table(left: list[str], right: list[str], rows: Iterable[list[Text | str]]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
    for heading in (*left, *right):
        side: JustifyMethod = "left" if heading in left else "right"
        table.add_column(_text(heading), justify=side, overflow="fold")
    for row in rows:
        table.add_row(*(_text(cell) if isinstance(cell, str) else cell for cell in row))
    return table


def _number(value: float | None, layout: str) -> str:
    return "" if value is None else format(value, layout)


def _verdict(verdict: str) -> Text:
    return Text(verdict.replace("_", " "), _STYLES.get(verdict, ""))


def _paragraph(reading: Reading) -> Text:
    headline = _text(reading.headline, _TONES[reading.tone])
    return Text.assemble(headline, " ", one_line(" ".join(reading.details)))


def _comparison(result: Result) -> Iterator[RenderableType]:
    rows, checks = result.rows("impacts"), result.rows("checks")
    sizes = {row["variant"]: row["n_treatment"] for row in rows}
    arms = ", ".join(f"'{variant}' ({counted(n, 'unit')})" for variant, n in sizes.items())
    control = f"'{result.control}' ({counted(rows[0]['n_control'], 'unit')})"
    yield _text(f"{result.name}: {arms} against {control}", "bold")
    yield _impacts_table(rows)
    blocking = [check for check in checks if check["severity"] == "blocking"]
    if blocking:
        yield from (_paragraph(read_check(check)) for check in blocking)
    else:
        yield from _readings(rows)
    shown = [
        check
        for check in checks
        if check not in blocking
        and check["check_name"] != "invalid_values"  # the reading of its metric has said so
        and (check["check_name"] == "sample_ratio" or check["observed"] != 0)
    ]
    if shown:
        yield Group(*map(_check, shown))


def _impacts_table(rows: Sequence[Row]) -> Table:
    with_site = any(row["sitewide_delta"] is not None for row in rows)

    def cells(row: Row) -> Iterator[Text | str]:
        yield from (row["variant"], row["metric"], f"{row['epsilon']:g}")
        yield _number(row["lift"], "+z.1%")
        yield _number(row["delta"], "+z.4f")
        yield _number(row["p_value"], ".2g")
        yield _verdict(row["verdict"])
        if with_site:
            yield _number(row["sitewide_delta"], "+z.4f")
            yield _verdict(row["sitewide_verdict"])

    numbers = ["epsilon", "mean", "inequality", "p", "verdict"] + [
        "site-wide",
        "verdict",
    ] * with_site
    return _table(["variant", "metric"], numbers, (list(cells(row)) for row in rows))


def _readings(rows: Sequence[Row]) -> Iterator[Text]:
    # Where the site was given, a reason for not auditing it is worth telling.
    readings = [read_impact(row, review=row["sitewide_reason"] != NO_REST) for row in rows]
    if len({row["epsilon"] for row in rows}) > 1:
        readings = [
            Reading(each.tone, f"At epsilon {row['epsilon']:g}: {each.headline}", each.details, "")
            for each, row in zip(readings, rows, strict=True)
        ]
    readings = list(dict.fromkeys(readings))
    if len(readings) > MAX_READINGS:
        readings = [each for each in readings if each.tone != "neutral"]
    yield from map(_paragraph, readings)


def _check(check: Row) -> Text:
    title = check["check_name"].replace("_", " ").capitalize()
    p_value = f" (p = {check['p_value']:.2g})" if check["p_value"] is not None else ""
    return _text(f"{title}{p_value}. {check['detail']}", "" if check["passed"] else "yellow")


def _fairness(result: Result) -> Iterator[RenderableType]:
    rows = result.rows("fairness")
    # A family that was not asked for has no number anywhere, and needs no room.
    families = {row["family"] for row in rows if row["n"] is not None}
    for panel in panels([row for row in rows if row["family"] in families] or rows):
        headline, tone = _HEADLINES[panel.verdict]
        yield _text(headline.format(panel.attribute), _TONES[tone])
        if groups := [row for row in shown_fairness(panel.rows) if row["group_name"] is not None]:
            yield _groups_table(panel.attribute, groups)
        yield _table(
            ["summary", "meaning"],
            ["value", "verdict"],
            (
                [name, TITLES[name], _number(row["value"], ".4f"), _verdict(row["verdict"])]
                for row in panel.summaries
                if (name := row["index_name"]) not in RANKS.values() or row["value"] is not None
            ),
        )
        reasons = [
            row["reason"]
            for row in panel.summaries
            if row["verdict"] != "no_evidence" and row["index_name"] not in RANKS.values()
        ]
        if sentences := list(filter(None, dict.fromkeys([*reasons, *panel.notes]))):
            yield Group(*map(_text, sentences))
    shown = dict.fromkeys(
        row["index_name"] for row in rows if row["group_name"] and row["family"] in families
    )
    legend = [f"{name}: {TITLES[name].lower()}." for name in shown]
    yield _text(" ".join([*legend, "* stands apart from the other groups."]), "dim")


def _groups_table(attribute: str, rows: Sequence[Row]) -> Table:
    indices = list(dict.fromkeys(row["index_name"] for row in rows))
    groups: dict[str, dict[str, Text]] = defaultdict(dict)
    for row in rows:
        value = _number(row["value"], ".1%" if row["family"] == COVERAGE else ".3f")
        flagged = row["verdict"] == "disparity"
        cell = Text("*" + value, _STYLES["disparity"]) if flagged else Text(value)
        groups[row["group_name"]][row["index_name"]] = cell
    return _table(
        [attribute],
        indices,
        ([group, *(cells.get(name, "") for name in indices)] for group, cells in groups.items()),
    )
