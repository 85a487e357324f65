-- One row for each experiment and unit: its first assignment, and what followed.
-- Another arm is a move from the first ramp on. Before that, or at the very moment of the first
-- assignment, it is a crossover.
{% from "macros.sql" import slot_of_row %}
with log as (
    -- The test of `audit` ties the id to the join, so no other experiment's bad id is ever read.
    select
        experiment_no, period, variant, segment, assigned_at,
        case when experiment_no is not null and complete then unit_id end as unit_id
    from {{ exposures }} as exposures
),
seen as (
    select
        slots.experiment_no, log.unit_id, slots.word, slots.arm, slots.phase, log.assigned_at,
        first_value(log.assigned_at) over history as first_at,
        first_value(slots.stratum) over history as first_stratum,
        first_value(slots.arm) over history as first_arm,
        first_value(slots.bits) over history as first_bits
    from log
    {% if only %}
    join {{ only }} as wanted on wanted.unit_id = log.unit_id and wanted.experiment_no = log.experiment_no
    {% endif %}
    join {{ slots }} as slots on {{ slot_of_row() }}
    where log.unit_id is not null
    window history as (
        partition by slots.experiment_no, log.unit_id
        order by log.assigned_at, slots.stratum, slots.arm
        rows unbounded preceding
    )
)
select
    experiment_no, unit_id,
    min(word) as word,
    min(first_at) as assigned_at,
    min(first_stratum) as stratum,
    min(first_arm) as arm,
    min(first_bits) as bits,
    bool_or(arm <> first_arm) as moved,
    bool_or(arm <> first_arm and (phase = 0 or assigned_at = first_at)) as crossover
from seen
group by experiment_no, unit_id
