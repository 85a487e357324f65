-- How often each distinct row of some days occurs. After a second load, all occur an even number
-- of times; after a sale they do not.
with distinct_rows as (
    select cast(source.day as date) as day, count(*) as copies
    from {{ rows }} as source
    join {{ days }} as days on days.day = cast(source.day as date)
    where source.day >= {{ window.first }} and source.day < {{ window.closes }} and unit_id is not null
    group by unit_id, source.day{% for metric in metrics %}, {{ metric.name }}_value{% endfor %}

)
select
    day,
    count(*) as distinct_rows,
    count(case when copies > 1 then 1 end) as repeated,
    count(case when copies % 2 = 0 then 1 end) as twice,
    count(case when copies % 3 = 0 then 1 end) as thrice
from distinct_rows
group by day
