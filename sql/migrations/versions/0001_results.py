"""Runs in progress, audits, checks and impacts."""

from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.execute("""
        create table runs (
            run_key text primary key,
            -- Set if the run covers every experiment due on this day, and so replaces the day.
            whole_day date,
            backfill boolean not null,
            started_at timestamptz not null default clock_timestamp(),
            settings_id text not null default '',
            published boolean not null default false
        );
        -- Lets an interrupted backfill go on.
        create table unfinished_backfills (
            days daterange not null,
            started_at timestamptz not null default clock_timestamp()
        );
        -- What one task hands to the next.
        create table run_parts (
            run_key text references runs on delete cascade,
            name text,
            content bytea not null,
            primary key (run_key, name)
        );
        alter table run_parts alter content set storage external;

        create table audit_settings (
            settings_id text primary key,
            settings jsonb not null
        );
        create table audits (
            as_of date,
            experiment text,
            owner text,
            description text,
            control text not null,
            start_date date not null,
            end_date date,
            last_day date not null,
            final boolean not null,
            units bigint not null,
            kind text,
            design jsonb not null,
            settings_id text not null references audit_settings,
            -- When the run began to read the sources.
            audited_at timestamptz not null,
            primary key (experiment, as_of)
        );
        create index on audits (as_of);

        create table check_results (
            as_of date,
            experiment text,
            segment text,
            check_name text,
            passed boolean not null,
            p_value double precision,
            detail text not null,
            severity text,
            observed double precision,
            primary key (experiment, as_of, segment, check_name)
        );
        create index on check_results (as_of);
        create view checks as select * from check_results;

        create table impact_results (
            as_of date,
            experiment text,
            segment text,
            variant text,
            metric text,
            epsilon double precision,
            n_control bigint not null,
            n_treatment bigint not null,
            mean_control double precision,
            mean_treatment double precision,
            atkinson_control double precision,
            atkinson_treatment double precision,
            variance_control double precision,
            variance_treatment double precision,
            delta double precision,
            std_error double precision,
            ci_low double precision,
            ci_high double precision,
            p_value double precision,
            p_adjusted double precision,
            verdict text not null,
            reason text,
            sitewide_delta double precision,
            sitewide_std_error double precision,
            sitewide_p_value double precision,
            sitewide_verdict text not null,
            sitewide_reason text,
            sitewide_p_adjusted double precision,
            sitewide_ci_low double precision,
            sitewide_ci_high double precision,
            sitewide_atkinson_control double precision,
            sitewide_atkinson_treatment double precision,
            sitewide_worth double precision,
            worth double precision,
            delta_from_activity double precision,
            delta_among_active double precision,
            active_share_control double precision,
            active_share_treatment double precision,
            equivalent_control double precision,
            equivalent_treatment double precision,
            lift double precision,
            lift_ci_low double precision,
            lift_ci_high double precision,
            lift_p_value double precision,
            share_moved double precision,
            cap double precision,
            alpha double precision not null,
            primary key (experiment, as_of, segment, variant, metric, epsilon)
        );
        create index on impact_results (as_of);
        create view impacts as
        select impact_results.*, audit_settings.settings
        from impact_results
        left join audits using (experiment, as_of)
        left join audit_settings using (settings_id);
    """)
