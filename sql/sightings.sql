-- The one reading of the assignment log: when each unit was first seen under each spelling of
-- variant and segment. Rows with no id, with no time, or from before `assigned_from` are counted
-- under a NULL id, and enrol nobody. If `searching`, the names that no experiment has come with no
-- experiment_no, in `variant`: a column of their own would slow every row.
with seen as (
    select
        experiments.experiment_no,
        experiments.start_date,
        case when log.assigned_at >= experiments.counts_from then log.unit_id end as unit_id,
        case when experiments.experiment_no is null then cast(log.experiment as text)
            else cast(log.variant as text) end as variant,
        case when experiments.experiment_no is not null then cast(log.segment as text) end as segment,
        log.assigned_at < experiments.counts_from as too_early,
        log.assigned_at < experiments.opens as early,
        {% if clusters %}
        nullif(trim(cast(log.cluster_id as text)), '') as cluster_id,
        {% endif %}
        min(log.assigned_at) as first_at,
        count(*) as logged
    from {{ assignments }} as log
    {% if searching %}left {% endif %}join {{ experiments }} as experiments
        on experiments.experiment = cast(log.experiment as text)
    where (
        log.assigned_at < experiments.closes
        or (log.assigned_at is null and experiments.experiment_no is not null)
        or experiments.experiment is null
    )
    {% if names %}
        and cast(log.experiment as text) in ({{ names }})
    {% endif %}
    {% if share and not searching %}
        -- Tied to the join, so that no other experiment's bad id is ever read.
        and case when experiments.experiment_no is not null then {{ share }} end
    {% elif share %}
        and {{ share }}
    {% endif %}
    group by 1, 2, 3, 4, 5, 6, 7{% if clusters %}, 8{% endif %}

)
select
    seen.experiment_no,
    seen.unit_id,
    coalesce(seen.variant, '') as variant,
    coalesce(seen.segment, '') as segment,
    coalesce(ramped_days.phase, 0) as phase,
    seen.too_early,
    seen.early,
    {% if clusters %}
    seen.cluster_id,
    {% endif %}
    seen.first_at,
    greatest(cast(seen.first_at as date), seen.start_date) as entry_day,
    seen.logged
from seen
left join {{ ramped_days }} as ramped_days
    on ramped_days.experiment_no = seen.experiment_no and ramped_days.day = cast(seen.first_at as date)
