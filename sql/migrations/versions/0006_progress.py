"""What lets a retried task or an interrupted backfill go on safely."""

from alembic import op

revision = "0006"
down_revision = "0002"


def upgrade() -> None:
    op.execute("""
        alter table runs
            add settings_id text not null default '',
            add published boolean not null default false;

        create table unfinished_backfills (
            days daterange not null,
            started_at timestamptz not null default clock_timestamp()
        );
    """)
