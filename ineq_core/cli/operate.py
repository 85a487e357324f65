"""`ineq backfill` and `ineq up`."""

import math
import shlex
import signal
import sys
from contextlib import ExitStack, suppress
from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from ineq_core.cli.common import (
    ConfigOption,
    JsonOption,
    parse_day,
    print_json,
    showing_progress,
    workspace,
)
from ineq_core.errors import InputError

commands = typer.Typer()


@commands.command()
def backfill(
    first: Annotated[
        date, typer.Option("--from", parser=parse_day, metavar="DATE", help="The earliest end.")
    ],
    last: Annotated[
        date, typer.Option("--to", parser=parse_day, metavar="DATE", help="The latest end.")
    ],
    restart: Annotated[
        bool, typer.Option("--restart", help="Do not resume an interrupted backfill.")
    ] = False,
    batch_size: Annotated[
        int, typer.Option(min=1, help="Experiments that are audited and saved together.")
    ] = 50,
    config: ConfigOption = None,
    json: JsonOption = False,
) -> None:
    """Audit each experiment that ended in the range, as of its end. Sends no alerts."""
    with workspace(config) as opened:
        from ineq_core.report.terminal.day import queued
        from ineq_core.steps.backfill import backfill
        from ineq_core.store.backfills import read_at_ends

        with showing_progress():
            ends, resumed = backfill(opened, first, last, restart, batch_size)
        with opened.database.transaction() as connection:
            rows = read_at_ends(connection, "impacts" if json else "audits", ends)
    if json:
        print_json(rows)
    elif not ends:
        print(f"No experiment ended from {first} to {last}. For running ones, use `ineq run`.")
    else:
        earlier = f" ({resumed:,} done before the interruption)" if resumed else ""
        print(f"Experiments that ended from {first} to {last}: {len(ends):,}{earlier}.")
        print(
            queued(row["verdict"] for row in rows), "No alerts were sent. See `ineq review list`."
        )


@commands.command()
def up(
    config: Annotated[
        Path | None, typer.Option(help="Your project file, to run in place of the demo.")
    ] = None,
    folder: Annotated[Path, typer.Option(help="Where the demo keeps its files.")] = Path(
        "ineq-demo"
    ),
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8080,
    smtp: Annotated[
        str | None,
        typer.Option(metavar="URL", help="A mail catcher for the demo, with --postgres."),
    ] = None,
    postgres: Annotated[
        str | None,
        typer.Option(metavar="URL", help="A server for Airflow's and the demo's databases."),
    ] = None,
    all_interfaces: Annotated[
        bool, typer.Option("--all-interfaces", help="Listen beyond loopback, as in a container.")
    ] = False,
) -> None:
    """Start Airflow's scheduler, API server and DAG processor, with the demo loaded."""
    from ineq_core.config import FILE_NAME, load_project
    from ineq_core.demo.project import demo_workspace
    from ineq_core.deploy.local import deployment, ineq_environment, only_deployment, own_database
    from ineq_core.deploy.servers import LOOPBACK, free_port

    if smtp and not (postgres or config):
        raise InputError("The demo sends no mail from the embedded Postgres. Add --postgres.")
    if signal.getsignal(signal.SIGHUP) == signal.SIG_DFL:  # under nohup it is ignored
        signal.signal(signal.SIGHUP, signal.default_int_handler)
    port, host = free_port(port), "0.0.0.0" if all_interfaces else LOOPBACK
    # The demo must reach neither the user's warehouse nor the user's channels.
    settings = (ineq_environment() if config else {}) | ({"INEQ_SMTP_URL": smtp} if smtp else {})
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        stack.enter_context(only_deployment(load_project(config).folder if config else folder))
        with showing_progress():
            if config:
                with stack.enter_context(workspace(config)).warehouse():
                    pass  # A wrong source shows here, and not in tonight's run.
            else:
                config, url = folder / FILE_NAME, postgres and own_database(postgres, "ineq_demo")
                stack.enter_context(demo_workspace(folder, url, f"http://{LOOPBACK}:{port}/ineq"))
                settings |= {"INEQ_WAREHOUSE_URL": url} if url else {}
            servers = stack.enter_context(deployment(config, port, host, postgres, **settings))
        # Only a person at a terminal is shown the password: anything else may be a log.
        password = servers.passwords["admin"] if sys.stdout.isatty() else None
        print(
            f"Airflow:  {servers.url}\n"
            f"Reviews:  {servers.url}/ineq/\n"
            f"User:     admin\n"
            f"Password: {password or f'in {servers.airflow.home}/passwords.json'}\n"
            f"For the `airflow` command: . {shlex.quote(str(servers.airflow.shell_script))}\n"
            "Press Ctrl-C to stop.",
            flush=True,
        )
        stack.callback(print, "Stopping.", file=sys.stderr)
        servers.wait_until(lambda: False, math.inf)
