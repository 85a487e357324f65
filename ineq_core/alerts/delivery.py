"""Takes each pending alert to every channel that does not have it yet."""

import os
from collections import Counter
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import sqlalchemy as sa

from ineq_core.alerts.channel import Channel, DeliveryFailed, NobodyToTell, Refused
from ineq_core.alerts.mail import configured_mail
from ineq_core.alerts.message import Message, about_faults, about_findings
from ineq_core.audit.review import CLOSED
from ineq_core.config import Project
from ineq_core.store import outbox
from ineq_core.store.database import Database
from ineq_core.store.evidence import read_findings
from ineq_core.store.reviews import read_review
from ineq_core.store.source_faults import faults_of_alert

# A channel that is down may cost a timeout for each alert.
MAX_FAILURES_IN_A_ROW = 3


def configured_channels(project: Project) -> list[Channel]:
    if project.embedded:
        return []
    mail = configured_mail(project)
    channels: list[Channel] = [mail] if mail else []
    if urls := os.environ.get("INEQ_CHANNEL_URLS", "").split():
        from ineq_core.alerts.team import TeamChannel  # Apprise is slow to load

        channels += [TeamChannel(url, urls.index(url) + 1) for url in dict.fromkeys(urls)]
    return channels


def why_no_channel(project: Project) -> str:
    if project.embedded:
        return "A project with `embedded: true`, such as the demo, sends nothing."
    return "No channel is configured. Set INEQ_SMTP_URL or INEQ_CHANNEL_URLS."


@dataclass
class Outcome:
    states: Counter[str] = field(default_factory=Counter)
    """How many alerts were left sent, pending, unsent or withdrawn."""
    problems: Counter[str] = field(default_factory=Counter)


class Courier:
    def __init__(self, database: Database, project: Project) -> None:
        self._database, self._project = database, project
        self._channels = configured_channels(project)
        self._failures: dict[str, list[str]] = {channel.key: [] for channel in self._channels}
        self._outcome = Outcome()

    def deliver_pending(self) -> Outcome:
        with self._database.transaction() as connection:
            pending = outbox.pending_alerts(connection, self._project.alerts.retry_days)
        for alert_id in pending:
            self._deliver(alert_id)
        return self._outcome

    def _deliver(self, alert_id: int) -> None:
        tried = all(len(each) < MAX_FAILURES_IN_A_ROW for each in self._failures.values())
        problems: list[Exception] = []
        # Each channel commits alone, so that a crash repeats one message at most.
        for channel in self._channels:
            with self._database.transaction() as connection:
                alert = outbox.claim(connection, alert_id)
                if alert and channel.key not in alert["delivered_to"]:
                    try:
                        self._send(connection, alert, channel)
                    except (DeliveryFailed, NobodyToTell, Refused) as problem:
                        problems.append(problem)
                    except (LookupError, TypeError, ValueError) as error:
                        # One alert must not stop the rest. The error's text might hold a URL.
                        fault = f"It could not be written ({type(error).__name__}). Report this."
                        problems.append(DeliveryFailed(fault))
        with self._database.transaction() as connection:
            if alert := outbox.claim(connection, alert_id):
                state, reasons = self._conclude(alert, problems)
                reason = " ".join(reasons) or None
                outbox.settle(connection, alert_id, state, reason, tried and bool(self._channels))
                self._outcome.states[state] += 1
                self._outcome.problems.update(reasons)

    def _conclude(self, alert: dict[str, Any], problems: list[Exception]) -> tuple[str, list[str]]:
        if not self._channels:
            # A run by hand, with no channel in its shell, must not end the scheduler's retries.
            state = "pending" if alert["attempts"] else "unsent"
            return state, [why_no_channel(self._project)]
        reasons = [str(problem) for problem in problems]
        if any(map(_may_pass, problems)):
            return "pending", reasons
        return "sent" if alert["delivered_to"] else "unsent", reasons

    def _send(self, connection: sa.Connection, alert: dict[str, Any], channel: Channel) -> None:
        failures = self._failures[channel.key]
        if len(failures) >= MAX_FAILURES_IN_A_ROW:
            raise DeliveryFailed(failures[-1])
        message = self._compose(connection, alert)
        if isinstance(message, str):
            state = "sent" if alert["delivered_to"] else "withdrawn"
            outbox.settle(connection, alert["alert_id"], state, message)
            self._outcome.states["withdrawn"] += 1
            return
        record = partial(outbox.record_delivery, connection, alert["alert_id"], message.subject)
        try:
            record(channel.key, channel.send(message, alert["recipients"]))
        except DeliveryFailed as failure:
            failures.append(str(failure))
            raise
        except Refused as refusal:
            failures.clear()
            if refusal.reached:
                # Under another key, the channel stays due for those who were put off.
                record(channel.key + ("" if refusal.for_good else "-in-part"), refusal.reached)
            raise
        failures.clear()

    def _compose(self, connection: sa.Connection, alert: dict[str, Any]) -> Message | str:
        """The message as things stand now, or why there is nothing left to say."""
        if alert["experiment"] is None:
            faults = faults_of_alert(connection, alert["alert_id"])
            return about_faults(faults, alert["as_of"]) if faults else "The fault has ended."
        review = read_review(connection, alert["experiment"])
        if review["status"] in CLOSED:
            return f"The review was already {review['status']}."
        findings = [
            finding
            for finding in read_findings(connection, alert["experiment"])
            if finding["alert_id"] == alert["alert_id"] and finding["holds"]
        ]
        if not findings:
            return "The finding no longer holds."
        return about_findings(review, findings, self._project.alerts)


def _may_pass(problem: Exception) -> bool:
    if isinstance(problem, Refused):
        return not problem.for_good
    return isinstance(problem, DeliveryFailed)
