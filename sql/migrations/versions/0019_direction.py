"""Which way is better in each result's metric. Earlier results had none declared."""

from alembic import op

revision = "0019"
down_revision = "0018"


def upgrade() -> None:
    op.execute("""
        alter table impact_results add direction text;
        alter table group_results add direction text;
        do $$ begin execute format(
            'create or replace view impacts as select %s, direction from impact_results'
            ' left join (select experiment, as_of, settings from audits'
            ' join audit_settings using (settings_id)) applied using (experiment, as_of)',
            (select string_agg(quote_ident(attname), ', ' order by attnum) from pg_attribute
                where attrelid = 'impacts'::regclass and attnum > 0)
        ); end $$;
    """)
