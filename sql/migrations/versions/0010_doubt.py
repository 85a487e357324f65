"""Why an audit, or one of its impacts, is in doubt. Earlier audits stand as they were judged."""

from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.execute("alter table audits add doubt text; alter table impact_results add doubt text")
    for table in ("tracked_findings", "reviews"):
        op.execute(f"""
            update {table} set evidence = evidence || jsonb_build_object('doubt', null)
            where kind in ('increase', 'decrease')
        """)
