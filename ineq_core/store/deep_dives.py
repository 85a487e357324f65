"""Stored deep dives, and the stored audits that they start from."""

from datetime import date
from itertools import groupby
from operator import itemgetter
from typing import Any

import sqlalchemy as sa
from pydantic import TypeAdapter

from ineq_core.audit.dive.inputs import Comparison, Subject
from ineq_core.audit.dive.model import DeepDive
from ineq_core.audit.experiment import ALL
from ineq_core.audit.model import FLAGS
from ineq_core.audit.strata import Design
from ineq_core.errors import InputError, suggestion
from ineq_core.store.database import execute, fetch, lock

# How many of an experiment's flagged comparisons are dived into unasked, the clearest first.
MAX_FLAGGED = 20

# One row for each comparison: by default at the epsilon of its metric's gravest result.
_COMPARISONS = """
    with evidence as (
        select
            experiment, segment, variant, metric, epsilon, cap, direction,
            delta, coalesce(unadjusted_delta, delta) as unadjusted_delta,
            verdict, reason, sitewide_verdict,
            verdict in :flags or sitewide_verdict in :flags as flagged,
            least(p_value, sitewide_p_value) as p_value, position
        from impact_results
        where as_of = :as_of and experiment = any(:names)
    ),
    chosen as (
        select
            *,
            first_value(epsilon) over (
                partition by experiment, metric
                order by flagged desc, delta is null, case when flagged then position end, epsilon
            ) as chosen_epsilon,
            bool_or(flagged) over comparison as wanted,
            bool_or(flagged and position = 0) over comparison as gravest,
            min(p_value) over comparison as clearest,
            bool_or(flagged and segment = :whole)
                over (partition by experiment, variant, metric) as whole_wanted
        from evidence
        window comparison as (partition by experiment, segment, variant, metric)
    )
    select
        *,
        wanted and (segment = :whole or gravest or not whole_wanted) as unasked,
        (experiment, segment, variant, metric, epsilon) in (
            select experiment, segment, variant, metric, epsilon from deep_dives
            where as_of = :as_of and experiment = any(:names) and problem is null
        ) as done
    from chosen
    where epsilon = coalesce(:epsilon, chosen_epsilon)
    order by experiment, not gravest, clearest, segment, variant, metric
"""


def read_deep_dives(
    connection: sa.Connection, experiment: str, as_of: date | None = None
) -> list[DeepDive]:
    """Each result's newest dive, up to `as_of`. Whole-experiment ones first."""
    rows = fetch(
        connection,
        """
        select distinct on (segment <> :whole, segment, variant, metric, epsilon) *
        from deep_dives where experiment = :name and as_of <= :day
        order by segment <> :whole, segment, variant, metric, epsilon, as_of desc
        """,
        name=experiment,
        day=as_of or date.max,
        whole=ALL,
    )
    return [DeepDive.model_validate(row) for row in rows]


def require_audit(connection: sa.Connection, experiment: str, until: date | None) -> date:
    """The day of the experiment's newest audit, up to `until`."""
    day = execute(
        connection,
        "select max(as_of) from audits where experiment = :name and as_of <= :day",
        name=experiment,
        day=until or date.max,
    ).scalar()
    if day is None:
        names = list(execute(connection, "select distinct experiment from audits").scalars())
        raise InputError(
            f"'{experiment}' has no audit{f' by {until}' if until else ''}. "
            "Audit it with `ineq run` or `ineq backfill` first."
            + ("" if experiment in names else f" {suggestion(experiment, names)}")
        )
    return day


def read_design(connection: sa.Connection, experiment: str, as_of: date) -> Design:
    sql = "select design from audits where experiment = :name and as_of = :day"
    return Design.model_validate(execute(connection, sql, name=experiment, day=as_of).scalar())


def flagged_names(connection: sa.Connection, as_of: date) -> list[str]:
    return list(
        execute(
            connection,
            "select distinct experiment from impact_results"
            " where as_of = :as_of and (verdict in :flags or sitewide_verdict in :flags)",
            as_of=as_of,
            flags=FLAGS,
        ).scalars()
    )


def read_comparisons(
    connection: sa.Connection, as_of: date, names: list[str], epsilon: float | None = None
) -> list[dict[str, Any]]:
    """`done` marks those with a dive, and `unasked` those that get one without being asked for.

    These are the flagged ones, a segment only where it is the gravest or the whole is not flagged.
    """
    rows = fetch(
        connection, _COMPARISONS, as_of=as_of, names=names, epsilon=epsilon, flags=FLAGS, whole=ALL
    )
    for _, of_experiment in groupby(rows, itemgetter("experiment")):
        for row in [row for row in of_experiment if row["unasked"]][MAX_FLAGGED:]:
            row["unasked"] = False
    return rows


def read_subjects(
    connection: sa.Connection, as_of: date, comparisons: list[dict[str, Any]]
) -> list[Subject]:
    """The subjects that these comparisons belong to."""
    rows = fetch(
        connection,
        "select experiment, design, audited_at from audits"
        " where as_of = :as_of and experiment = any(:names)",
        as_of=as_of,
        names=list({row["experiment"] for row in comparisons}),
    )
    audits = {
        row["experiment"]: (Design.model_validate(row["design"]), row["audited_at"]) for row in rows
    }
    subjects: dict[tuple[str, str], Subject] = {}
    for row in comparisons:
        name, metric = row["experiment"], row["metric"]
        lower = row["direction"] == "lower"
        subject = Subject(*audits[name], metric, row["epsilon"], row["cap"], lower, [])
        subject = subjects.setdefault((name, metric), subject)
        subject.comparisons.append(Comparison(*(row[field] for field in Comparison._fields)))
    return list(subjects.values())


def save_deep_dives(
    connection: sa.Connection, subjects: list[Subject], dives: list[DeepDive]
) -> None:
    """Skips a dive whose audit was replaced meanwhile. A failure never replaces an analysis."""
    lock(connection, "publish")
    execute(
        connection,
        """
        insert into deep_dives
        select dives.*
        from jsonb_populate_recordset(null::deep_dives, :dives) as dives
        join audits using (experiment, as_of)
        where (experiment, audited_at) in (
            select * from unnest(cast(:names as text[]), cast(:moments as timestamptz[]))
        )
        on conflict (experiment, as_of, segment, variant, metric, epsilon) do update
        set (analysis, problem, summary, notes) = (
            excluded.analysis, excluded.problem, excluded.summary, excluded.notes
        )
        where excluded.problem is null or deep_dives.problem is not null
        """,
        dives=TypeAdapter(list[DeepDive]).dump_json(dives).decode(),
        names=[subject.experiment for subject in subjects],
        moments=[subject.audited_at for subject in subjects],
    )
