-- The paper's plan for one window: total the facts for each unit, reduce the assignments to one
-- row for each experiment and unit, join the two, and sum five powers of each metric.
-- It leaves out strata, site totals and checks, which ineq computes.
with totals as (
    select unit_id
        {%- for metric in metrics %}, sum(cast({{ metric }} as double precision)) as {{ metric }}{% endfor %}
    from activity
    where day >= '{{ window.first }}' and day < '{{ window.closes }}'
    group by unit_id
),
enrolled as (
    select experiment, unit_id, min(variant) as variant
    from assignments
    where experiment in ('{{ experiments | join("', '") }}') and assigned_at < '{{ window.closes }}'
    group by experiment, unit_id
    having min(variant) = max(variant)
)
select experiment, variant, count(*) as n
    {%- for metric in metrics %},
    sum({{ metric }}) as x_{{ metric }},
    sum(power({{ metric }}, 0.8)) as y_{{ metric }},
    sum({{ metric }} * {{ metric }}) as xx_{{ metric }},
    sum(power({{ metric }}, 1.6)) as yy_{{ metric }},
    sum(power({{ metric }}, 1.8)) as xy_{{ metric }}
    {%- endfor %}
from enrolled
left join totals using (unit_id)
group by experiment, variant
