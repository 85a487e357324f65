"""A big look that was taken on incomplete data is taken again."""

from alembic import op

revision = "0018"
down_revision = "0017"


def upgrade() -> None:
    op.execute("alter table looks add in_doubt boolean not null default false")
