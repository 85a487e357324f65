-- Each of a unit's distinct values as a fact of 1, on the last day on which it had that value.
-- Their sum from any day on is then the number of distinct values from that day on.
select unit_id, max(cast(source.day as date)) as day, cast(1 as double precision) as {{ metric.name }}_value
from {{ rows }} as source
where source.day >= {{ window.first }} and source.day < {{ window.closes }}
    and source.{{ metric.name }}_value is not null
group by unit_id, source.{{ metric.name }}_value
