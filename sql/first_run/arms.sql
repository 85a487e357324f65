-- What the log shows of each experiment's variants.
select
    cast(experiment as text) as experiment,
    cast(variant as text) as variant,
    count(distinct unit_id) as units,
    min(cast(assigned_at as date)) as first_day,
    max(cast(assigned_at as date)) as last_day
from {{ assignments }} as assignments
where experiment is not null and variant is not null and assigned_at is not null
group by 1, 2
order by 1, 2
limit {{ limit }}
