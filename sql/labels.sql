-- Each experiment's commonest spellings of variant and segment, with their rows in the log.
with labels as (
    select
        experiment_no, phase, variant, segment,
        cast(sum(case when too_early then 0 else logged end) as bigint) as logged,
        cast(sum(case when unit_id is null then 0 else logged end) as bigint) as complete,
        count(unit_id) as units,
        cast(sum(case when too_early then logged else 0 end) as bigint) as too_early
    from {{ sightings }} as sightings
    where experiment_no is not null
    group by experiment_no, phase, variant, segment
),
ranked as (
    select *, row_number() over (partition by experiment_no order by logged desc) as place
    from labels
)
select experiment_no, too_early, phase, variant, segment, logged, complete, units
from ranked
where place <= {{ limit }}
