-- The assignment log up to each window's end. A period is one experiment between two ramps.
select
    periods.audit,
    periods.period,
    coalesce(cast(assignments.variant as text), '') as variant,
    coalesce(cast(assignments.segment as text), '') as segment,
    -- A row with no time cannot be placed in the window: it is counted, and enrols nobody.
    case when assignments.assigned_at is not null then assignments.unit_id end as unit_id,
    assignments.assigned_at
from {{ sources.assignments }} as assignments
join {{ periods }} as periods
    on periods.experiment = cast(assignments.experiment as text)
    and (periods.opens is null or assignments.assigned_at >= periods.opens)
    and (assignments.assigned_at is null or assignments.assigned_at < periods.closes)
