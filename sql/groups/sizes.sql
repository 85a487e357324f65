-- The units of each group in each experiment, all arms together.
select experiment_no, {{ column }}_group as group_no, count(*) as units
from {{ grouped_units }} as units
group by experiment_no, {{ column }}_group
