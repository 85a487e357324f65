"""Results for a terminal. Here are the one table and the styles that all of them share."""

import io
from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from ineq_core.report.wording import Reading, one_line

Cell = Text | str

_TONES = {"bad": "bold red", "good": "bold green", "neutral": "bold", "unknown": "bold yellow"}
_STYLES = {"decrease": "green", "not_audited": "yellow", "in_doubt": "yellow"} | dict.fromkeys(
    ["increase", "loss", "disparity"], "red"
)


def table(
    left: Sequence[str],
    right: Sequence[str],
    rows: Iterable[Iterable[Cell]],
    caption: str | None = None,
    unbroken: Sequence[str] = (),
) -> Table:
    """Columns of words, then columns of figures. Those headed `unbroken` never wrap."""
    made = Table(
        box=box.SIMPLE_HEAD,
        pad_edge=False,
        show_edge=False,
        collapse_padding=True,
        caption=text(caption) if caption else None,
        caption_justify="left",
    )
    for place, heading in enumerate((*left, *right)):
        made.add_column(
            text(heading),
            justify="left" if place < len(left) else "right",
            overflow="fold",
            no_wrap=heading in unbroken,
        )
    for row in rows:
        made.add_row(*(text(cell) if isinstance(cell, str) else cell for cell in row))
    return made


def text(words: str, style: str = "") -> Text:
    return Text(one_line(words), style)


def figure(value: float | None, layout: str) -> str:
    return "" if value is None else format(value, layout)


def judged(verdict: str, words: str | None = None) -> Text:
    """In the verdict's colour: its name, or other words."""
    return text(words or verdict.replace("_", " "), _STYLES.get(verdict, ""))


def headline(reading: Reading) -> Text:
    return text(reading.headline, _TONES[reading.tone])


def as_plain_text(described: RenderableType) -> str:
    page = io.StringIO()
    Console(file=page, width=100, color_system=None, force_jupyter=False).print(described)
    return "\n".join(line.rstrip() for line in page.getvalue().splitlines())
