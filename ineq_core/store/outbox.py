"""Alerts, from the transaction that publishes a finding until they are delivered.

An alert holds no text. It points at findings or faults, and is worded when it is sent. Until it
has reached somebody, later runs add to it and take from it, so one message tells the present state.
"""

from typing import Any

import sqlalchemy as sa

from ineq_core.store.database import execute, fetch
from ineq_core.store.evidence import QUIET, SEEN

_UNDELIVERED = "state in ('pending', 'unsent') and delivered_to = '{}'"


def withdraw_lapsed(connection: sa.Connection, names: list[str]) -> None:
    """Frees findings that stopped holding before anyone was told, so that they can alert later."""
    # The lock waits for a sender, which may be delivering one of these.
    waiting = execute(
        connection,
        f"select alert_id from outbox where {_UNDELIVERED}"
        " and (experiment = any(:names) or experiment is null) order by 1 for update",
        names=names,
    )
    ids = waiting.scalars().all()
    execute(
        connection,
        "update tracked_findings f set alert_id = null"
        f" where alert_id = any(:ids) and (not holds or {QUIET})",
        ids=ids,
    )
    execute(
        connection,
        """update outbox o set state = 'withdrawn', reason = 'It ended before anyone was told.'
        where alert_id = any(:ids)
            and not exists (select from tracked_findings where alert_id = o.alert_id)
            and not exists (select from source_faults where alert_id = o.alert_id)""",
        ids=ids,
    )


def queue_findings(connection: sa.Connection, seen: dict[str, list[Any]]) -> None:
    """One alert for each experiment in which this run saw a finding that nobody was told of."""
    execute(
        connection,
        f"""
        with untold as (
            select f.* from tracked_findings f
            where (experiment, kind, variant, subject)
                    in (select experiment, kind, variant, subject from {SEEN})
                and holds and not {QUIET} and (alert_id is null or exists (
                    select from outbox where alert_id = f.alert_id and {_UNDELIVERED}
                ))
        ), due as (
            select experiment, max(as_of) as as_of from untold group by experiment
        ), renewed as (
            update outbox o set state = 'pending', as_of = due.as_of, queued_at = clock_timestamp()
            from due where o.experiment = due.experiment and {_UNDELIVERED}
            returning o.experiment, alert_id
        ), added as (
            insert into outbox (experiment, as_of)
            select * from due where experiment not in (select experiment from renewed) order by 1
            returning experiment, alert_id
        )
        update tracked_findings f set alert_id = queued.alert_id
        from untold u join (table renewed union all table added) queued using (experiment)
        where (f.experiment, f.kind, f.variant, f.subject)
            = (u.experiment, u.kind, u.variant, u.subject)
        """,
        **seen,
    )


def queue_notice(connection: sa.Connection) -> None:
    """One notice for all faults of the sources that nobody was told of."""
    untold = f"alert_id is null or alert_id in (select alert_id from outbox where {_UNDELIVERED})"
    as_of = execute(connection, f"select max(as_of) from source_faults where {untold}").scalar()
    if as_of is None:
        return
    renewed = execute(
        connection,
        "update outbox set state = 'pending', as_of = :as_of, queued_at = clock_timestamp()"
        f" where experiment is null and {_UNDELIVERED} returning alert_id",
        as_of=as_of,
    )
    added = "insert into outbox (as_of) values (:as_of) returning alert_id"
    alert_id = renewed.scalar() or execute(connection, added, as_of=as_of).scalar()
    execute(
        connection,
        f"update source_faults set alert_id = :id, alerted_extent = extent where {untold}",
        id=alert_id,
    )


def pending_alerts(connection: sa.Connection, retry_days: int) -> list[int]:
    """Gives up on the old ones. The least tried come first, so that none holds up the rest."""
    execute(
        connection,
        """update outbox set state = 'unsent',
            reason = concat_ws(' ', 'Given up after ' || :days || ' days.', reason)
        where alert_id in (
            select alert_id from outbox
            where state = 'pending' and queued_at < now() - make_interval(days => :days)
            for update skip locked
        )""",
        days=retry_days,
    )
    pending = "select alert_id from outbox where state = 'pending' order by attempts, alert_id"
    return list(execute(connection, pending).scalars())


def claim(connection: sa.Connection, alert_id: int) -> dict[str, Any] | None:
    """The alert, if it is still pending. Other senders wait until this transaction ends."""
    rows = fetch(
        connection,
        "select * from outbox where alert_id = :id and state = 'pending' for update",
        id=alert_id,
    )
    return rows[0] if rows else None


def record_delivery(
    connection: sa.Connection, alert_id: int, subject: str, channel: str, recipients: list[str]
) -> None:
    execute(
        connection,
        "update outbox set delivered_to = array_append(delivered_to, :channel), subject = :subject,"
        " recipients = recipients || cast(:recipients as text[]), sent_at = clock_timestamp()"
        " where alert_id = :id",
        id=alert_id,
        channel=channel,
        subject=subject,
        recipients=recipients,
    )


def settle(
    connection: sa.Connection, alert_id: int, state: str, reason: str | None, tried: bool = False
) -> None:
    execute(
        connection,
        "update outbox set state = :state, reason = :reason, attempts = attempts + :tried"
        " where alert_id = :id",
        id=alert_id,
        state=state,
        reason=reason,
        tried=int(tried),
    )


def read_alerts(
    connection: sa.Connection, experiment: str | None = None, undelivered: bool = False
) -> list[dict[str, Any]]:
    """Newest first."""
    return fetch(
        connection,
        "select * from alerts where (:name is null or experiment = :name)"
        " and (not :undelivered or state in ('pending', 'unsent')) order by alert_id desc",
        name=experiment,
        undelivered=undelivered,
    )
