-- The commonest values of a text column in each experiment, all arms together.
-- A value that too few units share may point to a person, so it comes back as NULL.
with ranked as (
    select
        experiment_no, {{ column }} as value, count(*) as units,
        -- The hash settles ties alike on every engine and collation.
        row_number() over (partition by experiment_no order by count(*) desc, md5({{ column }})) as place,
        count(*) over (partition by experiment_no) as all_values
    from {{ units }} as units
    where {{ column }} is not null
    group by experiment_no, {{ column }}
)
select experiment_no, case when units >= {{ min_units }} then value end as value, all_values
from ranked
where place <= {{ max_groups }}
