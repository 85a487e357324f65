"""Judgements that every face used to work out for itself, and the run that a finding is from."""

from alembic import op

revision = "0008"
down_revision = "0007"

# Of a row `i` of impact_results.
_VERDICTS = "'{increase,decrease,no_evidence,not_audited}'"
_WITHIN, _SITEWIDE = (
    f"array_position({_VERDICTS}, i.{name})" for name in ("verdict", "sitewide_verdict")
)
_SCOPE = f"case when {_SITEWIDE} < {_WITHIN} then 'sitewide' else 'within' end"
_LOST = "coalesce(i.equivalent_treatment < i.equivalent_control, false)"
_DRIVER = """case when abs(i.delta_from_activity) > abs(i.delta_among_active) then 'activity'
    when i.delta_among_active > 0 then 'wider' when i.delta_among_active <= 0 then 'narrower' end"""


def upgrade() -> None:
    op.execute(f"""
        alter table impact_results
            add leading_scope text, add users_lost boolean, add driver text, add position integer;
        update impact_results i
        set leading_scope = {_SCOPE}, users_lost = {_LOST}, driver = {_DRIVER}, position = r.place
        from (
            select ctid as address, row_number() over (
                partition by experiment, as_of
                order by least({_WITHIN}, {_SITEWIDE}), segment <> '(all)',
                    abs(coalesce(sitewide_delta, delta)) desc nulls last, {_SITEWIDE} < {_WITHIN},
                    metric collate "C", variant collate "C", epsilon, segment collate "C"
            ) - 1 as place
            from impact_results i
        ) r
        where i.ctid = r.address;
        alter table impact_results alter leading_scope set not null,
            alter users_lost set not null, alter position set not null;

        -- The gravest of all: `kind` if it is queued, else not_audited or no_evidence.
        alter table audits add verdict text;
        update audits a set verdict = coalesce(kind, (
            select case when bool_and(audited) then 'no_evidence' else 'not_audited' end
            from (
                select verdict <> 'not_audited' as audited from impact_results
                where (experiment, as_of, segment) = (a.experiment, a.as_of, '(all)')
                union all
                select bool_or(verdict <> 'not_audited') from fairness_results
                where (experiment, as_of) = (a.experiment, a.as_of) and group_name is null
                group by attribute
            ) parts
        ));
        alter table audits alter verdict set not null;

        alter table headlines drop sitewide;
        update headlines h set kind = a.verdict
        from audits a where (a.experiment, a.as_of) = (h.experiment, h.as_of);

        -- The last day that the evidence covers. A run that starts after it is another run.
        alter table tracked_findings add last_day date;
        update tracked_findings f set last_day = coalesce(
            (select last_day from audits where (experiment, as_of) = (f.experiment, f.as_of)), as_of
        );
    """)
    for table in ("tracked_findings", "reviews"):
        op.execute(f"""
            update {table} set evidence = jsonb_build_object('window_rule', 'calendar') || evidence
            where kind <> 'data_quality';
            update {table} set evidence = evidence || (
                select jsonb_build_object(
                    'leading_scope', {_SCOPE}, 'users_lost', {_LOST}, 'driver', {_DRIVER}
                )
                from jsonb_populate_record(cast(null as impact_results), evidence) i
            )
            where kind in ('increase', 'decrease');
        """)
