-- Never run: the planner's estimate of its rows sets the number of buckets.
select 1
from {{ sources.assignments }} as assignments
where cast(experiment as text) in (select experiment from {{ periods }} as periods)
