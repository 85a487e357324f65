"""A check that was not run has neither passed nor failed."""

from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.execute("alter table check_results alter passed drop not null")
