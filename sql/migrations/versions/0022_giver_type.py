"""For a result that is measured over receivers, what the randomised units are called."""

from alembic import op

revision = "0022"
down_revision = "0021"


def upgrade() -> None:
    op.execute("alter table impact_results add giver_type text")
