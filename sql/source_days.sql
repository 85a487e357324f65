-- The days for which a metric's source has rows.
select cast(day as date) as day, count(*) as logged, count(unit_id) as complete
from {{ rows }} as source
where day >= {{ opens }} and day < {{ closes }}
group by cast(day as date)
