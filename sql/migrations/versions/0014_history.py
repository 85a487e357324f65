"""What the adjustment for history did to each impact."""

from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    op.execute("""
        alter table impact_results
            add variance_ratio double precision default 1, add unadjusted_delta double precision;
        alter table impact_results alter variance_ratio drop default;
        do $$ begin execute format(
            'create or replace view impacts as select %s, variance_ratio from impact_results'
            ' left join (select experiment, as_of, settings from audits'
            ' join audit_settings using (settings_id)) applied using (experiment, as_of)',
            (select string_agg(quote_ident(attname), ', ' order by attnum) from pg_attribute
                where attrelid = 'impacts'::regclass and attnum > 0)
        ); end $$;
    """)
