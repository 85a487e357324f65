"""Follows each finding from audit to audit.

A finding is a kind of change in one variant's metric, attribute, group or check. Segments,
epsilons, scopes and a group's metrics are tests that may show it. Its state is read from the stored
results, newest first, so the order in which days are audited does not matter.
"""

from typing import Any

import pandas as pd
import sqlalchemy as sa

from ineq_core.audit.experiment import ALL
from ineq_core.audit.findings import findings
from ineq_core.audit.model import KINDS
from ineq_core.audit.verdicts import Results
from ineq_core.store.database import execute, fetch

_BY_KIND = (
    "holds desc, (evidence ->> 'follows_mean' = 'true') is true,"
    f" array_position(array{list(KINDS)}, kind)"
)
GRAVEST_FIRST = f"{_BY_KIND}, impact desc nulls last, subject, variant"
LEADING_FIRST = f"{_BY_KIND}, evidence -> 'position', impact desc nulls last, subject, variant"
"""Within one experiment."""
QUIET = "((f.evidence ->> 'quiet' = 'true') is true)"
"""Of a finding `f`: it is not mailed."""

# The checks and the fairness indices stand on the log, and so share a doubt that is on all metrics.
_LOG_IN_DOUBT = """coalesce((
    select bool_and(doubt is not null) from impact_results i
    where (i.experiment, i.as_of) = ({0}.experiment, {0}.as_of)
), false)"""

# Every stored test in one shape. `weight` orders those that show the same finding.
_TESTS = f"""
    select experiment, as_of, array['data_quality'] as kinds, '' as variant, check_name as subject,
        '' as test, 'check' as scope, 0 as weight, cast(null as double precision) as impact,
        case severity when 'blocking' then 'data_quality' when 'error' then 'not_audited'
            else 'no_evidence' end as verdict,
        false as users_lost, to_jsonb(c) as evidence, {_LOG_IN_DOUBT.format("c")} as in_doubt
    from check_results c where segment = '{ALL}'
    union all
    select experiment, as_of, array['increase', 'decrease'], variant, metric,
        concat_ws(' ', scope, epsilon, segment), scope,
        (not quiet)::int * 8 + (follows_mean is not true)::int * 4
            + (segment = '{ALL}')::int * 2 + (scope = 'within')::int,
        abs(coalesce(sitewide_delta, delta)), judged, users_lost and judged = 'decrease',
        to_jsonb(i), doubt is not null
    from impact_results i,
        lateral (values ('within', verdict), ('sitewide', sitewide_verdict)) s (scope, judged)
    union all
    select experiment, as_of, array['disparity'], variant, attribute, index_name, 'within',
        -position, null,
        case when queued then 'disparity' when verdict = 'not_audited' then verdict
            else 'no_evidence' end,
        false, to_jsonb(d), {_LOG_IN_DOUBT.format("d")}
    from fairness_results d where group_name is null
    union all
    select experiment, as_of, array['group_loss'], variant, subject, metric, 'within',
        -position, null, case verdict when 'loss' then 'group_loss' else verdict end,
        false, to_jsonb(g), doubt is not null
    from group_results g
"""

# What a run saw, as parallel arrays.
SEEN = """
    unnest(cast(:experiments as text[]), cast(:days as date[]), cast(:kinds as text[]),
        cast(:variants as text[]), cast(:subjects as text[]))
    as seen (experiment, as_of, kind, variant, subject)
"""

_ADD = f"""
    insert into tracked_findings (experiment, kind, variant, subject, first_flagged, as_of)
    select experiment, kind, variant, subject, min(as_of), min(as_of)
    from {SEEN}
    where exists (
        select from ({_TESTS}) t
        where (t.experiment, t.as_of, t.verdict, t.variant, t.subject)
            = (seen.experiment, seen.as_of, seen.kind, seen.variant, seen.subject)
    )
    group by 1, 2, 3, 4
    on conflict (experiment, kind, variant, subject) do update
    set first_flagged = least(tracked_findings.first_flagged, excluded.first_flagged)
"""

# A finding that turns round, whose good news turns bad, that stops following the mean, or that is
# seen in a later run of the experiment, is news again.
# One that only drops under the bar and comes back is not. A later run
# starts after the last day of the evidence, so a start date that was merely corrected makes none.
_REFRESH = f"""
    with newest as (
        select f.experiment, f.kind, f.variant, f.subject, t.as_of, t.test, t.scope, t.impact,
            t.evidence, a.last_day, t.verdict = f.kind as holds,
            lost or (f.users_lost and not restarted) as users_lost,
            t.verdict not in (f.kind, 'no_evidence') or (lost and not f.users_lost) or restarted
                or ({QUIET} and t.verdict = f.kind and t.evidence ->> 'quiet' = 'false')
                as news
        from tracked_findings f,
        lateral (
            select * from ({_TESTS}) t
            where (t.experiment, t.variant, t.subject) = (f.experiment, f.variant, f.subject)
                and t.as_of >= f.as_of and f.kind = any(t.kinds)
                and (t.verdict = f.kind
                    or (t.test = f.test and t.verdict <> 'not_audited' and not t.in_doubt))
            order by t.as_of desc, t.verdict = f.kind desc, t.weight desc, t.impact desc, t.test
            limit 1
        ) t
        left join audits a using (experiment, as_of),
        lateral (
            select t.users_lost and t.verdict = f.kind, coalesce(a.start_date > f.last_day, false)
        ) reading (lost, restarted)
        where f.experiment = any(:names) and (f.test is null or not :unread_only)
    )
    update tracked_findings f
    set as_of = n.as_of, test = n.test, scope = n.scope, impact = n.impact, evidence = n.evidence,
        last_day = n.last_day, holds = n.holds, users_lost = n.users_lost,
        raised = f.raised and not n.news, alert_id = case when not n.news then f.alert_id end
    from newest n
    where (f.experiment, f.kind, f.variant, f.subject)
        = (n.experiment, n.kind, n.variant, n.subject)
"""


def seen_in(results: Results) -> dict[str, list[Any]]:
    """The parameters of `SEEN`."""
    found = findings(results)
    experiments = [
        results.designs[experiment_no].experiment for experiment_no in found["experiment_no"]
    ]
    return {
        "experiments": [experiment.name for experiment in experiments],
        "days": [experiment.as_of for experiment in experiments],
        "kinds": found["kind"].tolist(),
        "variants": ["" if pd.isna(variant) else variant for variant in found["variant"]],
        "subjects": found["subject"].tolist(),
    }


def track(connection: sa.Connection, names: list[str], seen: dict[str, list[Any]]) -> None:
    """Brings the findings of these experiments up to their stored results."""
    execute(connection, _ADD, **seen)
    # A new finding must first learn its test, by which a later day may already have cleared it.
    for unread_only in (True, False):
        execute(connection, _REFRESH, names=names, unread_only=unread_only)


def read_findings(connection: sa.Connection, experiment: str) -> list[dict[str, Any]]:
    """Those that hold come first, the gravest on top."""
    return fetch(
        connection,
        f"select * from findings where experiment = :name order by {LEADING_FIRST}",
        name=experiment,
    )
