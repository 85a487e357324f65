"""One line for each experiment and month, so that lists need not read a year of results."""

from alembic import op

revision = "0005"
down_revision = "0002"


def upgrade() -> None:
    op.execute("""
        create table headlines (
            experiment text,
            month date,
            -- The experiment's last audit of the month, and whether it has no later one.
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
            -- Its change in the scope that was flagged: within the experiment, unless only site-wide.
            sitewide boolean,
            impact double precision,
            primary key (experiment, month)
        );
        create index on headlines (month, kind, abs(impact));
        create index on headlines (abs(impact) desc nulls last, experiment) where newest;
        create index on headlines (as_of);
    """)
