"""Reviews with their history and findings, and the outbox of alerts."""

from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.execute("""
        create table reviews (
            experiment text primary key,
            owner text generated always as (coalesce(assigned_owner, declared_owner)) stored,
            status text not null default 'new'
                check (status in ('new', 'contacted', 'investigating', 'resolved', 'dismissed')),

            -- Runs write these: the gravest finding, by its newest evidence.
            kind text not null,
            as_of date not null,
            holds boolean not null,
            first_flagged date not null,
            description text,
            declared_owner text,
            variant text,
            subject text not null,
            scope text not null,
            metric text,
            segment text,
            epsilon double precision,
            delta double precision,
            sitewide_delta double precision,
            lift double precision,
            impact double precision,
            evidence jsonb not null,

            -- People write these.
            assigned_owner text,
            intended boolean,
            intervention text,
            notes text,
            updated_by text,
            updated_at timestamptz,
            -- Counts changes, so that a form that is out of date can be refused.
            revision integer not null default 0
        );
        create index on reviews (impact desc nulls last, experiment);
        create view review_queue as select * from reviews;

        create table review_changes (
            change_id bigint generated always as identity primary key,
            experiment text not null references reviews,
            changed_at timestamptz not null default clock_timestamp(),
            changed_by text not null,
            field text not null,
            old_value text,
            new_value text,
            reason text
        );
        create index on review_changes (experiment);
        create view review_history as select * from review_changes;

        create table outbox (
            alert_id bigint generated always as identity primary key,
            -- NULL for a notice about the sources.
            experiment text,
            as_of date not null,
            state text not null default 'pending'
                check (state in ('pending', 'sent', 'unsent', 'withdrawn')),
            reason text,
            subject text,
            recipients text[] not null default '{}',
            delivered_to text[] not null default '{}',
            attempts integer not null default 0,
            queued_at timestamptz not null default clock_timestamp(),
            sent_at timestamptz
        );
        create index on outbox (experiment);
        create index on outbox (alert_id) where state = 'pending';
        create view alerts as select * from outbox;

        -- One row for what a person would call one finding, whichever tests show it.
        create table tracked_findings (
            experiment text,
            kind text,
            variant text,
            subject text,
            holds boolean not null default false,
            first_flagged date not null,
            as_of date not null,
            -- The test that showed it best. Only the same test can clear it.
            test text,
            scope text,
            impact double precision,
            evidence jsonb,
            users_lost boolean not null default false,
            -- The review has been opened for it.
            raised boolean not null default false,
            alert_id bigint references outbox,
            primary key (experiment, kind, variant, subject)
        );
        create index on tracked_findings (alert_id);
        create view findings as
        select experiment, kind, nullif(variant, '') as variant, subject, scope, holds,
            first_flagged, as_of, impact, evidence, alert_id
        from tracked_findings;

        -- Faults of the sources that have not been seen to end.
        create table source_faults (
            check_name text,
            severity text,
            as_of date not null,
            detail text not null,
            experiments text[] not null,
            extent double precision not null,
            alerted_extent double precision,
            alert_id bigint references outbox,
            primary key (check_name, severity)
        );
    """)
