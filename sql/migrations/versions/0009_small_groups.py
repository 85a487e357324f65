"""The `fairness` view names no group under `min_group_units`. The table keeps its rows."""

from alembic import op

revision = "0009"
down_revision = "0008"

# FDPA's denominator is all of a group's units in an arm.
_GROUP_NAME = """
    case
        when group_name is null or group_name in ('(other)', '(missing)')
            or (n is not null and not hidden)
        then group_name
        else (
            select case
                when sum(n) filter (where index_name = 'FDPA') >= (
                    select cast(settings #>> '{thresholds,min_group_units}' as integer)
                    from audits join audit_settings using (settings_id)
                    where (audits.experiment, audits.as_of) = (results.experiment, results.as_of)
                ) then results.group_name
                else '(small group ' || min(position) || ')'
            end
            from fairness_results same
            where (same.experiment, same.as_of, same.attribute, md5(coalesce(same.group_name, '')))
                = (results.experiment, results.as_of, results.attribute, md5(results.group_name))
        )
    end as group_name
"""


def upgrade() -> None:
    op.execute(f"""
        do $$ begin execute format(
            'create or replace view fairness as select %s from fairness_results results',
            (select string_agg(
                    case attname when 'group_name' then $name${_GROUP_NAME}$name$
                        else quote_ident(attname) end,
                    ', ' order by attnum)
                from pg_attribute where attrelid = 'fairness'::regclass and attnum > 0)
        ); end $$;
    """)
