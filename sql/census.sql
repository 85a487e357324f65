-- Every spelling of variant and segment in the log, with its number of rows.
with spellings as (
    select
        period, variant, segment,
        {% if bundled %}
        sum(cardinality(unit_ids)) as logged,
        coalesce(sum(cardinality(unit_ids)) filter (where bucket is not null), 0) as complete
        {% else %}
        count(*) as logged, count(case when complete then 1 end) as complete
        {% endif %}
    from {{ log }} as log
    group by period, variant, segment
),
labels as (
    -- A step of its own: on each row of the log, coalesce would cost a seventh of the scan.
    select
        period, coalesce(variant, '') as variant, coalesce(segment, '') as segment,
        sum(logged) as logged, sum(complete) as complete
    from spellings
    group by 1, 2, 3
),
ranked as (
    select *, row_number() over (partition by period order by logged desc) as place from labels
)
select period, variant, segment, cast(logged as bigint) as logged, cast(complete as bigint) as complete
from ranked
where place <= {{ limit }}
