"""Ranks a month's experiments, and mails the ranking."""

import logging
from datetime import date, datetime, timedelta

import sqlalchemy as sa

from ineq_core.alerts.channel import Refused
from ineq_core.alerts.mail import configured_mail
from ineq_core.audit.experiment import EARLIEST, Window
from ineq_core.audit.trend import Period
from ineq_core.config import Project
from ineq_core.config.alerts import addresses
from ineq_core.errors import InputError
from ineq_core.report.digest import Digest
from ineq_core.report.site import Site
from ineq_core.steps.site import read_site
from ineq_core.steps.workspace import Workspace
from ineq_core.store import lists

progress = logging.getLogger("ineq.progress")

TOP = 10


def read_digest(workspace: Workspace, month: str | None = None, top: int = TOP) -> Digest:
    """`month` is YYYY-MM. The default is the newest that has an audit."""
    with workspace.database.transaction(snapshot=True) as connection:
        first = _first_day(month) if month else lists.newest_month(connection)
        first = first or workspace.project.yesterday().replace(day=1)
        return Digest(
            first,
            lists.month_totals(connection, first),
            lists.month_ranking(connection, first, "increase", top),
            lists.month_ranking(connection, first, "decrease", top),
            lists.month_losses(connection, first, top),
            _site(connection, workspace.project, first),
        )


def _site(connection: sa.Connection, project: Project, month: date) -> Site:
    """From the last week before the month to its own last. Months differ too much in length."""
    if not EARLIEST < month <= project.yesterday():
        return Site("week", Window(month, month), [])
    days = Period("month", month).window
    before = Period.around("week", month - timedelta(7)).first
    return read_site(connection, project, "week", Window(before, days.last), launched=days)


def mail_digest(workspace: Workspace, digest: Digest) -> list[str]:
    """Returns the addresses that it reached."""
    alerts = workspace.project.alerts
    mail, recipients = (
        configured_mail(workspace.project),
        addresses(alerts.digest or alerts.fallback),
    )
    if not mail:
        raise InputError("The digest was not mailed: set INEQ_SMTP_URL. The demo never sends mail.")
    if not recipients:
        raise InputError("The digest was not mailed: set alerts.digest or alerts.fallback.")
    return mail.post(recipients, f"[ineq] {digest.title}", digest.text(alerts.review_link))


def send_digest(workspace: Workspace, now: str, month: str | None = None) -> None:
    """The monthly task: by default about the month before `now`. With no mail set up, it logs."""
    today = datetime.fromisoformat(now).astimezone(workspace.project.timezone).date()
    digest = read_digest(workspace, month or f"{today.replace(day=1) - timedelta(1):%Y-%m}")
    progress.info("%s", digest.text(workspace.project.alerts.review_link))
    try:
        progress.info("Mailed to %s", ", ".join(mail_digest(workspace, digest)))
    except InputError as error:
        progress.warning("%s", error)
    except Refused as refusal:
        # A retry of the task would mail the others again.
        if not refusal.reached:
            raise
        progress.warning("Mailed to %s. %s", ", ".join(refusal.reached), refusal)


def _first_day(month: str) -> date:
    try:
        return datetime.strptime(month, "%Y-%m").date()
    except ValueError:
        raise InputError(f"'{month}' is not a month. Write it as YYYY-MM.") from None
