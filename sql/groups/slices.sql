-- A numeric column's values in each experiment, all arms together: each value where they are
-- few, else slices of about equally many units. Equal values share a slice.
with counted as (
    select experiment_no, {{ column }} as value, cast(count(*) as double precision) as units
    from {{ units }} as units
    where {{ column }} between {{ lowest }} and {{ highest }}
    group by experiment_no, {{ column }}
),
ranked as (
    select
        experiment_no, value, units,
        sum(units) over (partition by experiment_no order by value rows unbounded preceding) - units / 2 as middle_rank,
        sum(units) over (partition by experiment_no) as all_units,
        count(*) over (partition by experiment_no) as all_values
    from counted
)
select experiment_no, min(value) as low, max(value) as high, sum(units) as units
from ranked
group by
    experiment_no,
    case when all_values <= {{ slices }} then value else floor(middle_rank * {{ slices }} / all_units) end
