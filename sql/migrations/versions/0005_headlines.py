"""One line for each experiment and month, so that lists need not read a year of results."""

from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.execute("""
        create table headlines (
            experiment text,
            month date,
            -- Its last audit whose window ends in the month, and whether it has no later one.
            as_of date not null,
            newest boolean not null,
            owner text,
            description text,
            final boolean not null,
            kind text,
            -- The audit's gravest impact.
            segment text,
            variant text,
            metric text,
            epsilon double precision,
            lift double precision,
            delta double precision,
            verdict text,
            sitewide_delta double precision,
            sitewide_verdict text,
            users_lost boolean,
            -- The graver of its two verdicts, and whether that is the site-wide one.
            direction text,
            sitewide boolean,
            -- What lists are ranked by: the site-wide change, else that within the experiment.
            change double precision,
            searched text generated always as (
                lower(experiment || ' ' || coalesce(description, '') || ' ' || coalesce(owner, ''))
            ) stored,
            primary key (experiment, month)
        );
        create index on headlines (month, direction, change);
        create index on headlines (abs(change) desc nulls last, experiment) where newest;
        create index on headlines (as_of);

        -- Lowering the text at each search would take most of a page's time.
        alter table reviews add searched text generated always as (lower(
            experiment || ' ' || subject || ' ' || coalesce(description, '') || ' '
            || coalesce(assigned_owner, declared_owner, '') || ' '
            || coalesce(intervention, '') || ' ' || coalesce(notes, '')
        )) stored;
        create index on reviews (updated_at desc, experiment);
    """)
