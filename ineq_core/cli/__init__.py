"""The `ineq` command. Its modules import the heavy libraries only inside a command."""

import atexit
import gc
import io
import signal
import sys
import warnings
from importlib import import_module
from importlib.metadata import version
from typing import Annotated

import typer

from ineq_core.errors import IneqError

app = typer.Typer(
    help="Finds the A/B tests that leave some users behind.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for _topic in (
    "demo",
    "files",
    "project",
    "run",
    "ship",
    "operate",
    "review",
    "explore",
    "site",
    "pages",
):
    app.add_typer(import_module(f"ineq_core.cli.{_topic}").commands)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"ineq {version('ineq-core')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    # `kill` then ends a command as Ctrl-C does, which drops scratch tables and stops Postgres.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    # The libraries make millions of long-lived objects, which the collector need not keep visiting.
    gc.set_threshold(200_000, 20, 100)
    atexit.register(gc.freeze)
    # Great Expectations imports PySpark wherever that is installed.
    warnings.filterwarnings("ignore", "PySpark does not yet fully support")
    try:
        app()
    except IneqError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(error.exit_status)
    except OSError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(1)
