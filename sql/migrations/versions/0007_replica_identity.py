"""Under a publication, Postgres deletes only from tables that have a key or this setting."""

from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.execute("""
        alter table unfinished_backfills replica identity full;
        alter table fairness_results replica identity full;
    """)
