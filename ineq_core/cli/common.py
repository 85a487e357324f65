"""Options and output that the commands share."""

import json
import logging
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich.console import Console
from rich.text import Text

from ineq_core.errors import InputError, printable

if TYPE_CHECKING:
    from ineq_core.steps.workspace import Workspace


def parse_day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise typer.BadParameter(f"'{text}' is not a date. Write it as YYYY-MM-DD.") from None


ConfigOption = Annotated[
    Path | None,
    typer.Option("--config", help="The project file. Default: $INEQ_CONFIG, else ./ineq.yaml."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print rows as JSON, and nothing else.")]
AsOfOption = Annotated[
    date | None,
    typer.Option(parser=parse_day, metavar="DATE", help="The last day seen. Default: yesterday."),
]


class _Plain(Console):
    def render_str(self, text: str, **options: Any) -> Text:
        return super().render_str(printable(text), **options)


FromOption = Annotated[
    date | None, typer.Option("--from", parser=parse_day, metavar="DATE", help="The first day.")
]
ToOption = Annotated[
    date | None, typer.Option("--to", parser=parse_day, metavar="DATE", help="The last day.")
]


def check_range(first: date | None, last: date | None, as_of: date | None = None) -> None:
    if as_of and (first or last):
        raise InputError("Give either --as-of, or --from and --to.")
    if first and last and first > last:
        raise InputError(f"--from ({first}) is after --to ({last}).")


def console(stderr: bool = False) -> Console:
    """Markup is off, so that names print as they are. Pipes get wide lines."""
    plain = _Plain(stderr=stderr, markup=False, highlight=False, emoji=False)
    if not plain.is_terminal:
        plain.width = max(plain.width, 120)
    return plain


def print_json(rows: Iterable[Mapping[str, object]]) -> None:
    print(json.dumps(list(rows), default=str, allow_nan=False))


@contextmanager
def workspace(config: Path | None) -> Iterator["Workspace"]:
    from ineq_core.config import load_project

    project = load_project(config)
    from ineq_core.steps.workspace import open_workspace

    with open_workspace(project) as opened:
        yield opened


@contextmanager
def showing_progress() -> Iterator[None]:
    """Shows the `ineq.progress` log on standard error: a spinner, or lines in a pipe."""
    errors = console(stderr=True)

    class Show(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            if errors.is_terminal and record.levelno < logging.WARNING:
                spinner.update(Text(record.getMessage()))
            else:
                errors.print(record.getMessage(), soft_wrap=True)

    logger, handler = logging.getLogger("ineq.progress"), Show()
    logger.setLevel(logging.INFO)
    with errors.status("Starting") as spinner:
        logger.addHandler(handler)
        try:
            yield
        finally:
            logger.removeHandler(handler)
