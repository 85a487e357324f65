-- The days for which a metric's source has rows, and under NULL its rows with no day.
select cast(day as date) as day, count(*) as logged, count(unit_id) as complete
from {{ rows }} as source
where (day >= {{ window.first }} and day < {{ window.closes }}) or day is null
group by cast(day as date)
