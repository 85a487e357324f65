-- The power sums of each experiment's strata and arms. Units that `units` lacks, and units that
-- have not yet had all of a metric's `days`, are summed apart.
{% from "macros.sql" import power_sums %}
select
    experiment_no,
    stratum,
    arm,
    counted,
    {% if site_units %}site_units.unit_id is not null{% else %}false{% endif %} as listed,
    count(*) as n
    {%- for each in series %},

{{ power_sums(each.name, none) }}
    {%- if calendar %},
{{ power_sums(each.name, "c") }},
    sum({{ each.name }}_x * {{ each.name }}_cx) as {{ each.name }}_xcx,
    sum({{ each.name }}_x * {{ each.name }}_cy) as {{ each.name }}_xcy,
    sum({{ each.name }}_y * {{ each.name }}_cx) as {{ each.name }}_ycx,
    sum({{ each.name }}_y * {{ each.name }}_cy) as {{ each.name }}_ycy
    {%- endif %}
    {%- endfor %}

from {{ entry_values }} as entry_values
{% if site_units %}
left join {{ site_units }} as site_units on site_units.unit_id = entry_values.unit_id
{% endif %}
group by 1, 2, 3, 4, 5
