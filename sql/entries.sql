-- One row for each experiment and enrolled unit, placed by its first assignment.
-- A later one in another arm makes the unit `moved` from the first ramp on. Before that, or at the
-- very moment of the first, it makes it a `crossover`, which is not analysed.
-- An assignment from before the start is `overridden` if the first one after it is in another arm.
-- Only the `repeated` units have to be put in order.
{% set entry_day %}greatest(cast(first_at as date), start_date){% endset %}
with placed as (
    select
        experiment_no, unit_id, stratum, arm, phase, first_at, {{ entry_day }} as entry_day,
        early and not first_value(early) over started and arm <> first_value(arm) over started as overridden
    from {{ sightings }} as sightings
    join {{ repeated }} as repeated using (experiment_no, unit_id)
    join {{ slots }} as slots using (experiment_no, phase, variant, segment)
    window started as (partition by experiment_no, unit_id order by early, first_at, arm)
),
ordered as (
    select
        placed.*,
        first_value(stratum) over history as entry_stratum,
        first_value(arm) over history as entry_arm,
        first_value(first_at) over history as entered_at
    from placed
    window history as (partition by experiment_no, unit_id order by overridden, first_at, stratum, arm)
)
select
    experiment_no,
    unit_id,
    entry_stratum as stratum,
    entry_arm as arm,
    min(case when not overridden then entry_day end) as entry_day,
    cast(min(entered_at) as date) as assigned_day,
    bool_or(arm <> entry_arm and not overridden and (phase = 0 or first_at = entered_at)) as crossover,
    bool_or(arm <> entry_arm and not overridden) as moved,
    bool_or(overridden) as overridden
from ordered
group by experiment_no, unit_id, entry_stratum, entry_arm
union all
select experiment_no, unit_id, stratum, arm, {{ entry_day }}, cast(first_at as date), false, false, false
from {{ sightings }} as sightings
join {{ slots }} as slots using (experiment_no, phase, variant, segment)
where unit_id is not null and not exists (
    select 1 from {{ repeated }} as repeated
    where repeated.experiment_no = sightings.experiment_no and repeated.unit_id = sightings.unit_id
)
{% if in_order %}
order by unit_id
{% endif %}
