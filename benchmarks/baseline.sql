-- The from-exposure sums in the plain way: reduce the log to entries, join the facts on unit and
-- day, total, and sum five powers of each metric.
-- With `calendar` it is the paper's plan for one window, which totals each unit's facts only once.
-- It leaves out strata, history, groups, site totals, receivers and checks, which ineq computes.
-- As in ineq, an experiment whose arms entered on different days counts from its start.
{%- set experiments = designs | map(attribute="experiment") | list %}
with windows (experiment, opens, closes, latest) as (
    {%- for design in designs %}{% set each = design.experiment %}
    {% if not loop.first %}union all {% endif %}select '{{ each.name }}', date '{{ each.start }}', date '{{ each.window.closes }}',
        date '{{ each.window.last if design.counts_from_entry("exposure") else each.start }}'
    {%- endfor %}
),
entries as (
    select experiment, unit_id, min(variant) as variant, closes,
        least(greatest(cast(min(assigned_at) as date), opens), latest) as entry_day
    from assignments
    join windows using (experiment)
    where assigned_at < closes
    group by experiment, unit_id, opens, closes, latest
    having min(variant) = max(variant)
),
totals as (
    select experiment, variant
        {%- for metric in metrics %}, {% if calendar %}{{ metric }}{% else %}sum(cast({{ metric }} as double precision)) as {{ metric }}{% endif %}{% endfor %}
    from entries
    {%- if calendar %}
    left join (
        select unit_id
            {%- for metric in metrics %}, sum(cast({{ metric }} as double precision)) as {{ metric }}{% endfor %}
        from activity
        where day >= date '{{ experiments[0].start }}' and day < date '{{ experiments[0].window.closes }}'
        group by unit_id
    ) as activity using (unit_id)
    {%- else %}
    left join activity
        on activity.unit_id = entries.unit_id and day >= entry_day and day < closes
        and day >= date '{{ experiments | map(attribute="start") | min }}'
    group by experiment, variant, entries.unit_id
    {%- endif %}
)
select experiment, variant, count(*) as n
    {%- for metric in metrics %},
    sum({{ metric }}) as x_{{ metric }},
    sum(power({{ metric }}, 0.8)) as y_{{ metric }},
    sum({{ metric }} * {{ metric }}) as xx_{{ metric }},
    sum(power({{ metric }}, 1.6)) as yy_{{ metric }},
    sum(power({{ metric }}, 1.8)) as xy_{{ metric }}
    {%- endfor %}
from totals
group by experiment, variant
