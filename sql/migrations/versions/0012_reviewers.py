"""Who has changed a review, and from which form."""

from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.execute("""
        -- `saved_from` is the form that made the newest revision, and that revision.
        alter table reviews add reviewers text not null default '', add saved_from text;
        update reviews r set reviewers = coalesce((
            select lower(string_agg(distinct changed_by, ' ')) from review_changes
            where experiment = r.experiment and reason is null
        ), '');
    """)
