"""The change in the rows behind a mean, maximum or ratio, where it could explain a flag."""

from alembic import op

revision = "0020"
down_revision = "0019"


def upgrade() -> None:
    op.execute("alter table impact_results add rows_change double precision")
