"""The whole site's index by period, the ledger of launches, and a deep dive for each epsilon."""

from alembic import op

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    op.execute("""
        create table site_indices (
            period date,
            grain text,
            metric text,
            epsilon double precision,
            n bigint,
            mean double precision,
            atkinson double precision,
            ci_low double precision,
            ci_high double precision,
            reason text,
            doubt text,
            definition text not null,
            seen_to date not null,
            primary key (grain, period, metric, epsilon)
        );
        -- A period with no rows is stored only so that it is not read again.
        create view site_trend as
        select period, grain, metric, epsilon, n, mean, atkinson, ci_low, ci_high, reason, doubt
        from site_indices where n is not null or reason is not null;

        create table ledger_entries (
            experiment text,
            launched_on date,
            metric text,
            epsilon double precision,
            variant text,
            as_of date,
            verdict text not null,
            reason text,
            doubt text,
            sitewide_delta double precision,
            std_error double precision,
            shrunken_delta double precision,
            own_variance double precision,
            shared_error double precision,
            compared_with integer,
            primary key (launched_on, experiment, metric, epsilon)
        );

        alter table deep_dives drop constraint deep_dives_pkey,
            add primary key (experiment, as_of, segment, variant, metric, epsilon);
    """)
