"""The review queue. Runs write its evidence, people write its decisions."""

from collections.abc import Mapping
from typing import Any

import sqlalchemy as sa

from ineq_core.audit.review import CLOSED, parse_change
from ineq_core.audit.verdicts import Results
from ineq_core.config import Project
from ineq_core.errors import InputError, suggestion
from ineq_core.store import outbox
from ineq_core.store.database import execute, fetch
from ineq_core.store.evidence import GRAVEST_FIRST, LEADING_FIRST, seen_in, track
from ineq_core.store.runs import Run
from ineq_core.store.source_faults import track_faults

SYSTEM = "ineq"
"""Who the history names for what a run did."""

_HEADLINE = {
    "kind": "kind",
    "as_of": "max(f.as_of) over (partition by experiment)",
    "holds": "holds",
    "first_flagged": "min(first_flagged) over (partition by experiment)",
    "description": "description",
    "declared_owner": "owner",
    "variant": "nullif(variant, '')",
    "subject": "subject",
    "scope": "scope",
    "metric": "evidence ->> 'metric'",
    "segment": "evidence ->> 'segment'",
    **{
        number: f"cast(evidence ->> '{number}' as double precision)"
        for number in ("epsilon", "delta", "sitewide_delta", "lift")
    },
    "impact": "impact",
    "evidence": "evidence",
}

_WRITE_HEADLINES = f"""
    with written as (
        insert into reviews (experiment, {", ".join(_HEADLINE)})
        select distinct on (experiment) experiment, {", ".join(_HEADLINE.values())}
        from tracked_findings f
        left join lateral (
            select owner, description from audits a
            where a.experiment = f.experiment order by a.as_of desc limit 1
        ) declared on true
        where experiment = any(:names)
        order by experiment, {LEADING_FIRST}
        on conflict (experiment) do update
        set {", ".join(f"{column} = excluded.{column}" for column in _HEADLINE)}
        returning experiment, first_flagged
    )
    insert into review_changes (experiment, changed_by, field, new_value, reason)
    select experiment, '{SYSTEM}', 'status', 'new', 'Flagged as of ' || first_flagged || '.'
    from written w where not exists (select from reviews r where r.experiment = w.experiment)
"""

# Evidence older than the review's newest does not undo a decision.
_REOPEN = f"""
    with raised as (
        update tracked_findings f set raised = true
        where experiment = any(:names) and holds and not raised
            and as_of = (select as_of from reviews where experiment = f.experiment)
        returning *
    ), closed as (
        select experiment, status, 'Reopened for a new finding as of ' || max(raised.as_of) || ': '
            || string_agg(distinct raised.kind || ' in ' || raised.subject, ', ') || '.' as reason
        from raised join reviews using (experiment)
        where status in {CLOSED}
        group by experiment, status
    ), reopened as (
        update reviews set status = 'new', revision = revision + 1
        where experiment in (select experiment from closed)
    )
    insert into review_changes (experiment, changed_by, field, old_value, new_value, reason)
    select experiment, '{SYSTEM}', 'status', status, 'new', reason from closed
"""


def record_findings(
    connection: sa.Connection, run: Run, results: Results, project: Project
) -> None:
    """Updates findings, reviews and the outbox, once the run's results are stored."""
    names = sorted({design.experiment.name for design in results.designs})
    if not names:
        return
    seen = seen_in(results)
    track(connection, names, seen)
    execute(connection, _WRITE_HEADLINES, names=names)
    execute(connection, _REOPEN, names=names)
    if not run.backfill:
        track_faults(connection, run, results)
    outbox.withdraw_lapsed(connection, names)
    if not run.backfill:
        outbox.queue_findings(connection, seen)
        outbox.queue_notice(connection)


def review_queue(connection: sa.Connection) -> list[dict[str, Any]]:
    """Open reviews whose finding holds come first, the gravest and largest on top."""
    return fetch(
        connection,
        f"select * from review_queue order by status in {CLOSED}, {GRAVEST_FIRST}, experiment",
    )


def find_review(connection: sa.Connection, experiment: str) -> dict[str, Any] | None:
    rows = fetch(connection, "select * from review_queue where experiment = :name", name=experiment)
    return rows[0] if rows else None


def read_review(connection: sa.Connection, experiment: str) -> dict[str, Any]:
    if review := find_review(connection, experiment):
        return review
    queued = execute(connection, "select experiment from reviews order by 1").scalars()
    raise InputError(f"'{experiment}' is not in the review queue. {suggestion(experiment, queued)}")


def read_history(connection: sa.Connection, experiment: str) -> list[dict[str, Any]]:
    """Oldest first."""
    return fetch(
        connection,
        "select * from review_history where experiment = :name order by change_id",
        name=experiment,
    )


def change_review(
    connection: sa.Connection,
    experiment: str,
    user: str,
    changes: Mapping[str, object],
    revision: int | None = None,
    form: str = "",
) -> dict[str, Any]:
    """Applies the fields of `audit.review.Change` that are given, and returns the review.

    With `revision`, refuses if the review has changed since that revision was read, unless the
    same `form` changed it. A note that repeats the user's last one is not added again.
    """
    change = parse_change(user, changes)
    execute(connection, "select from reviews where experiment = :name for update", name=experiment)
    review = read_review(connection, experiment)
    wanted = change.model_dump(exclude_unset=True, exclude={"user", "note"})
    if "owner" in wanted:
        wanted["owner"] = wanted["owner"] or review["declared_owner"]
    history = [(name, review[name], new) for name, new in wanted.items() if new != review[name]]
    columns = {name: new for name, _, new in history}
    if "owner" in columns:
        owner = columns.pop("owner")
        columns["assigned_owner"] = None if owner == review["declared_owner"] else owner
    if change.note and change.note != _last_note(connection, experiment, change.user):
        history.append(("note", None, change.note))
        columns["notes"] = "\n\n".join(filter(None, [review["notes"], change.note]))
    if not history:
        return review
    if revision not in (None, review["revision"]) and not _saved_from(connection, experiment, form):
        raise InputError("The review has changed since you opened it. Read it and save again.")

    for field, old, new in history:
        execute(
            connection,
            "insert into review_changes (experiment, changed_by, field, old_value, new_value)"
            " values (:name, :user, :field, cast(:old as text), cast(:new as text))",
            name=experiment,
            user=change.user,
            field=field,
            old=old,
            new=new,
        )
    execute(
        connection,
        f"update reviews set {', '.join(f'{column} = :{column}' for column in columns)},"
        " updated_by = :user, updated_at = clock_timestamp(), revision = revision + 1,"
        " saved_from = nullif(:form, '') || ' ' || revision + 1, reviewers = ("
        "   select lower(string_agg(distinct changed_by, ' ')) from review_changes"
        "   where experiment = :name and reason is null"
        " ) where experiment = :name",
        name=experiment,
        user=change.user,
        form=form,
        **columns,
    )
    return read_review(connection, experiment)


def _saved_from(connection: sa.Connection, experiment: str, form: str) -> bool:
    """Whether this form made the review's newest revision."""
    sql = "select saved_from = :form || ' ' || revision from reviews where experiment = :name"
    return bool(execute(connection, sql, name=experiment, form=form).scalar())


def _last_note(connection: sa.Connection, experiment: str, user: str) -> str | None:
    return execute(
        connection,
        "select new_value from review_changes where (experiment, changed_by, field)"
        " = (:name, :user, 'note') order by change_id desc limit 1",
        name=experiment,
        user=user,
    ).scalar()
