"""The review queue."""

from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.execute("""
        create table reviews (
            experiment text primary key,
            owner text,
            status text not null default 'new',
            kind text not null,
            as_of date not null
        );
        create view review_queue as select * from reviews;
    """)
