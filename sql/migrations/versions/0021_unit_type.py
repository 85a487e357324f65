"""What each audit's and each result's units are called. Earlier ones were all called users."""

from alembic import op

revision = "0021"
down_revision = "0020"

_TABLES = "audits", "impact_results", "group_results", "fairness_results", "check_results"


def upgrade() -> None:
    for table in _TABLES:
        op.execute(f"alter table {table} add unit_type text not null default 'user'")
    op.execute("""
        do $$ begin execute format(
            'create or replace view impacts as select %s, unit_type from impact_results'
            ' left join (select experiment, as_of, settings from audits'
            ' join audit_settings using (settings_id)) applied using (experiment, as_of)',
            (select string_agg(quote_ident(attname), ', ' order by attnum) from pg_attribute
                where attrelid = 'impacts'::regclass and attnum > 0)
        ); end $$;
    """)
