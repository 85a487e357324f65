"""The big and final looks that were taken: later days carry them, and none is spent twice."""

from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.execute("""
        create table looks (
            experiment text,
            last_day date,
            final boolean,
            start_date date not null,
            settings_id text not null,
            -- Each test's adjusted p-value, where that is under 1.
            evidence jsonb not null default '{}',
            first_taken timestamptz not null default clock_timestamp(),
            primary key (experiment, last_day, final)
        );
        insert into looks (experiment, last_day, final, start_date, settings_id, first_taken)
        select experiment, last_day, final, min(start_date), '', min(audited_at)
        from audits a
        where final and exists (
            select from impact_results
            where (experiment, as_of) = (a.experiment, a.as_of) and verdict <> 'not_audited'
        )
        group by 1, 2, 3;
    """)
