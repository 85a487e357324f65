-- Every spelling of variant and segment in the log, with its number of rows.
with labels as (
    select
        period, variant, segment,
        {% if bundled %}
        sum(cardinality(unit_ids)) as logged,
        coalesce(sum(cardinality(unit_ids)) filter (where bucket is not null), 0) as complete
        {% else %}
        count(*) as logged, count(*) filter (where complete) as complete
        {% endif %}
    from {{ log }} as log
    group by period, variant, segment
),
ranked as (
    select *, row_number() over (partition by period order by logged desc) as place from labels
)
select period, variant, segment, cast(logged as bigint) as logged, cast(complete as bigint) as complete
from ranked
where place <= {{ limit }}
