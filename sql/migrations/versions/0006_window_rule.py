"""The rule by which each result counted its units' days. Before, there was only the calendar."""

from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.execute("""
        alter table impact_results add window_rule text not null default 'calendar';
        alter table fairness_results add window_rule text not null default 'calendar';
        -- Only by adding columns at its end can a view be replaced under the users' own views.
        do $$ begin execute format(
            'create or replace view impacts as select %s, window_rule from impact_results'
            ' left join audits using (experiment, as_of)'
            ' left join audit_settings using (settings_id)',
            (select string_agg(quote_ident(attname), ', ' order by attnum) from pg_attribute
                where attrelid = 'impacts'::regclass and attnum > 0)
        ); end $$;
        create or replace view fairness as select * from fairness_results;
    """)
