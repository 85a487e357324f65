"""The gate, `net_lift`, and whether a flag follows the mean. Earlier audits stand as judged."""

from alembic import op

revision = "0017"
down_revision = "0016"

_NET_LIFT = "{0}equivalent_treatment / nullif({0}equivalent_control, 0) - 1"


def upgrade() -> None:
    op.execute(f"""
        alter table impact_results
            add delta_from_level double precision, add follows_mean boolean,
            add net_lift double precision, add net_lift_ci_low double precision,
            add net_lift_ci_high double precision, add gate text, add gate_reason text,
            add quiet boolean not null default false;
        update impact_results set net_lift = {_NET_LIFT.format("")};
        do $$ begin execute format(
            'create or replace view impacts as select %s, delta_from_level, follows_mean,'
            ' net_lift, net_lift_ci_low, net_lift_ci_high, gate from impact_results'
            ' left join (select experiment, as_of, settings from audits'
            ' join audit_settings using (settings_id)) applied using (experiment, as_of)',
            (select string_agg(quote_ident(attname), ', ' order by attnum) from pg_attribute
                where attrelid = 'impacts'::regclass and attnum > 0)
        ); end $$;
    """)
    for table in ("tracked_findings", "reviews"):
        op.execute(f"""
            update {table} set evidence = evidence || (
                select jsonb_build_object(
                    'net_lift', {_NET_LIFT.format("i.")}, 'net_lift_ci_low', null,
                    'net_lift_ci_high', null, 'delta_from_level', null, 'follows_mean', null,
                    'quiet', false
                )
                from jsonb_populate_record(cast(null as impact_results), evidence) i
            )
            where kind in ('increase', 'decrease')
        """)
