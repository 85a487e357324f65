"""`ineq serve`, `report`, `digest` and `export`."""

import signal
import sys
from datetime import date
from pathlib import Path
from typing import Annotated, Literal

import typer

from ineq_core.cli.common import (
    ConfigOption,
    FromOption,
    JsonOption,
    ToOption,
    check_range,
    console,
    parse_day,
    print_json,
    workspace,
)
from ineq_core.errors import InputError

commands = typer.Typer()

DayOption = Annotated[
    date | None,
    typer.Option(parser=parse_day, metavar="DATE", help="The audit's day. Default: the newest."),
]
ExperimentOption = Annotated[str | None, typer.Option(help="Only this experiment.")]


@commands.command()
def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8000,
    by: Annotated[
        str | None, typer.Option(help="Who changes are recorded as. Default: your account.")
    ] = None,
    config: ConfigOption = None,
) -> None:
    """Serve the review app to this machine. For a team, use the Airflow plugin."""
    # Leaving by an exception lets an embedded Postgres stop too.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with workspace(config) as opened:
        from ineq_core.cli.review import login_name
        from ineq_core.web import server

        token = server.choose_token()
        app = server.standalone(opened, by or login_name(), token)
        with server.listen(port) as listener:
            address = server.address(listener, token)
            print(f"The review app is at {address} (Ctrl+C stops it)", flush=True)
            server.serve(app, listener)


@commands.command()
def report(
    output: Annotated[Path, typer.Option("--output", "-o", dir_okay=False)] = Path(
        "ineq-report.html"
    ),
    as_of: DayOption = None,
    first: FromOption = None,
    last: ToOption = None,
    experiment: ExperimentOption = None,
    config: ConfigOption = None,
) -> None:
    """Write one day's audits, or each experiment's last in a range, as one HTML file."""
    check_range(first, last, as_of)
    with workspace(config) as opened:
        from ineq_core.stories import write_up, write_up_range

        if first or last:
            html = write_up_range(opened, first, last, experiment)
        else:
            html = write_up(opened, as_of, experiment)
    output.write_text(html, encoding="utf-8")
    console().print(f"Wrote {output}", soft_wrap=True)


@commands.command()
def digest(
    month: Annotated[
        str | None, typer.Option(metavar="YYYY-MM", help="Default: the newest with an audit.")
    ] = None,
    top: Annotated[int, typer.Option(min=1, max=10_000, help="The length of each ranking.")] = 10,
    html: Annotated[Path | None, typer.Option(dir_okay=False, help="Write it here too.")] = None,
    send: Annotated[bool, typer.Option("--send", help="Mail it to alerts.digest.")] = False,
    config: ConfigOption = None,
    json: JsonOption = False,
) -> None:
    """Rank a month's largest increases and reductions of inequality."""
    with workspace(config) as opened:
        from ineq_core.steps.digest import mail_digest, read_digest

        found, link = read_digest(opened, month, top), opened.project.alerts.review_link
        if json:
            print_json(found.rows)
        else:
            console().print(found.text(link), soft_wrap=True)
        if html:
            html.write_text(found.html(link), encoding="utf-8")
        if send:
            print(f"Mailed to {', '.join(mail_digest(opened, found))}", file=sys.stderr)


@commands.command()
def export(
    view: Literal["impacts", "checks", "groups", "fairness", "review_queue"],
    as_of: DayOption = None,
    first: FromOption = None,
    last: ToOption = None,
    experiment: ExperimentOption = None,
    config: ConfigOption = None,
) -> None:
    """Print a view as CSV that is safe to open in a spreadsheet: one day, or all in a range."""
    check_range(first, last, as_of)
    if view == "review_queue" and (as_of or experiment):
        raise InputError("review_queue has no days of its own. Leave out --as-of and --experiment.")
    with workspace(config) as opened, opened.database.transaction(snapshot=True) as connection:
        from ineq_core.report.spreadsheet import as_csv
        from ineq_core.store.lists import queue
        from ineq_core.stories import Stories, day_by_day

        if view == "review_queue":
            rows = queue(status="all").rows(connection)
            first, last = first or date.min, last or date.max
            rows[:] = (
                row for row in rows if row["first_flagged"] <= last and row["as_of"] >= first
            )
            sys.stdout.buffer.write(as_csv(rows))
        elif first or last:
            days = day_by_day(connection, opened.project, first, last, experiment)
            for number, stored in enumerate(days):
                sys.stdout.buffer.write(as_csv(stored.export(view), header=not number))
        else:
            stored = Stories(connection, opened.project, as_of, experiment)
            sys.stdout.buffer.write(as_csv(stored.export(view)))
