"""Deep dives."""

from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.execute("""
        create table deep_dives (
            as_of date,
            experiment text,
            segment text,
            variant text,
            metric text,
            epsilon double precision not null,
            analysis jsonb,
            problem text,
            summary jsonb not null,
            notes jsonb not null,
            primary key (experiment, as_of, segment, variant, metric),
            -- A dive goes with the audit that it explains.
            foreign key (experiment, as_of) references audits on delete cascade
        );
    """)
