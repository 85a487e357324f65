"""`ineq review` and `ineq alerts`."""

import getpass
from pathlib import Path
from typing import Annotated

import typer

from ineq_core.cli.common import (
    ConfigOption,
    JsonOption,
    console,
    print_json,
    showing_progress,
    workspace,
)
from ineq_core.errors import IneqError, InputError

commands = typer.Typer()
review = typer.Typer(help="Work through the review queue.", no_args_is_help=True)
alerts = typer.Typer(help="See, retry and try out alerts.", no_args_is_help=True)
commands.add_typer(review, name="review")
commands.add_typer(alerts, name="alerts")

ExperimentArgument = Annotated[str, typer.Argument(help="The experiment's name.")]
_STATUS_HELP = "new, contacted, investigating, resolved or dismissed."


@review.command("list")
def list_queue(
    status: Annotated[
        list[str] | None, typer.Option(help=f"Only this status; repeats. {_STATUS_HELP}")
    ] = None,
    owner: Annotated[str | None, typer.Option(help="Only owners that contain this text.")] = None,
    config: ConfigOption = None,
    json: JsonOption = False,
) -> None:
    """List the flagged experiments: open ones first, the gravest on top."""
    from ineq_core.audit.review import STATUSES

    if unknown := set(status or []) - set(STATUSES):
        raise InputError(f"There is no status '{min(unknown)}'. Use {_STATUS_HELP}")
    with workspace(config) as opened, opened.database.transaction(snapshot=True) as connection:
        from ineq_core.report.terminal.reviews import print_queue
        from ineq_core.store.outbox import read_alerts
        from ineq_core.store.reviews import review_queue

        rows = [
            row
            for row in review_queue(connection)
            if row["status"] in (status or STATUSES)
            and (owner or "").casefold() in (row["owner"] or "").casefold()
        ]
        if json:
            print_json(rows)
        else:
            unsent = len(read_alerts(connection, undelivered=True))
            print_queue(console(), rows, filtered=bool(status or owner), unsent=unsent)


@review.command()
def show(
    experiment: ExperimentArgument, config: ConfigOption = None, json: JsonOption = False
) -> None:
    """Show one review: its findings in plain words, its alerts, and who changed what."""
    with workspace(config) as opened, opened.database.transaction(snapshot=True) as connection:
        from ineq_core.report.terminal.reviews import print_review
        from ineq_core.store.evidence import read_findings
        from ineq_core.store.outbox import read_alerts
        from ineq_core.store.reviews import read_history, read_review

        row = read_review(connection, experiment) | {
            "findings": read_findings(connection, experiment),
            "alerts": read_alerts(connection, experiment),
            "history": read_history(connection, experiment),
        }
    if json:
        print_json([row])
    else:
        print_review(console(), row, opened.project.timezone)


@review.command("set")
def set_review(
    experiment: ExperimentArgument,
    status: Annotated[str | None, typer.Option(help=_STATUS_HELP)] = None,
    note: Annotated[str | None, typer.Option(help="Is added to the earlier notes.")] = None,
    owner: Annotated[
        str | None, typer.Option(help="Who gets its alerts. '' restores the declared owner.")
    ] = None,
    intended: Annotated[
        str | None, typer.Option(metavar="yes|no", help="Was the effect intended? '' clears.")
    ] = None,
    intervention: Annotated[
        str | None, typer.Option(help="The kind of change, such as ranking or notifications.")
    ] = None,
    by: Annotated[
        str | None, typer.Option(help="Your name in the history. Default: your login.")
    ] = None,
    config: ConfigOption = None,
    json: JsonOption = False,
) -> None:
    """Record a decision. What you leave out stays as it is."""
    given = {
        "status": status,
        "note": note,
        "owner": owner,
        "intended": intended,
        "intervention": intervention,
    }
    changes = {name: value for name, value in given.items() if value is not None}
    if not changes:
        raise InputError(f"Nothing to change. Give one of --{', --'.join(given)}.")
    with workspace(config) as opened, opened.database.transaction() as connection:
        from ineq_core.report.terminal.reviews import print_decision
        from ineq_core.store.reviews import change_review

        row = change_review(connection, experiment, by or login_name(), changes)
    if json:
        print_json([row])
    else:
        print_decision(console(), row)


def login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        raise InputError("This account has no login name. Give yours with --by.") from None


@alerts.command("list")
def list_alerts(
    unsent: Annotated[bool, typer.Option("--unsent", help="Only pending and unsent ones.")] = False,
    config: ConfigOption = None,
    json: JsonOption = False,
) -> None:
    """List alerts, newest first, with why any was not sent."""
    with workspace(config) as opened, opened.database.transaction() as connection:
        from ineq_core.report.terminal.reviews import print_alerts
        from ineq_core.store.outbox import read_alerts

        rows = read_alerts(connection, undelivered=unsent)
    if json:
        print_json(rows)
    else:
        print_alerts(console(), rows)


@alerts.command()
def send(config: ConfigOption = None) -> None:
    """Retry the pending alerts now, without waiting for the next run."""
    with workspace(config) as opened, showing_progress():
        from ineq_core.steps.alerts import send_alerts

        states = send_alerts(opened).states
    if states["pending"]:
        raise IneqError(f"Alerts still pending: {states['pending']:,}. Sent: {states['sent']:,}.")
    console().print(f"Alerts sent: {states['sent']:,}. None is pending.")


@alerts.command()
def test(config: ConfigOption = None) -> None:
    """Send a test message to the fallback address and to each team channel."""
    if failures := _try_channels(config):
        raise IneqError(" ".join(failures))


def _try_channels(config: Path | None) -> list[str]:
    from ineq_core.alerts.delivery import configured_channels, why_no_channel
    from ineq_core.alerts.message import Message
    from ineq_core.config import load_project

    project = load_project(config)
    if not (channels := configured_channels(project)):
        raise InputError(why_no_channel(project))
    link = f"Alerts will link to the reviews at {project.alerts.review_url}"
    message = Message("[ineq] Test", ["Alerts from ineq reach you."], [link], "neutral")
    failures = []
    for channel in channels:
        try:
            console().print(f"Sent to {', '.join(channel.send(message)) or channel.key}.")
        except IneqError as error:
            failures.append(str(error))
    return failures
