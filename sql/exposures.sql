-- The assignment log up to each window's end. A period is one experiment between two ramps.
select
    periods.audit,
    periods.period,
    coalesce(cast(assignments.variant as text), '') as variant,
    coalesce(cast(assignments.segment as text), '') as segment,
    assignments.unit_id,
    assignments.assigned_at,
    -- A row with no id or no time is counted, and enrols nobody.
    assignments.unit_id is not null and assignments.assigned_at is not null as complete
from {{ sources.assignments }} as assignments
join {{ periods }} as periods
    on periods.experiment = cast(assignments.experiment as text)
    and (periods.opens is null or assignments.assigned_at >= periods.opens)
    and (assignments.assigned_at is null or assignments.assigned_at < periods.closes)
