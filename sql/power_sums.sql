-- The power sums of each experiment's strata and arms, in a cell for each combination of groups.
-- Units that `units` lacks, and units that lack a metric's `days` or the rows that it needs, go apart.
-- Unless `complete`, it has only the sums that groups are tested on.
{% from "macros.sql" import power_sums, cross_sums, faults %}
select
    experiment_no,
    stratum,
    arm,
    counted,
    {% if site %}listed{% else %}false as listed{% endif %},
    {% for column in groups %}
    {% if column == "joined_on_group" %}case when joined_on >= opens then 0 else 1 end as {% endif %}{{ column }},
    {% endfor %}
    count(*) as n
    {%- for each in series if not complete %},
    count({{ each.name }}_x) as {{ each.name }}_active,
    sum({{ each.name }}_x) as {{ each.name }}_x,
    sum({{ each.name }}_x * {{ each.name }}_x) as {{ each.name }}_xx
    {%- if history %},
    sum({{ each.name }}_hx) as {{ each.name }}_hx,
    sum({{ each.name }}_hx * {{ each.name }}_hx) as {{ each.name }}_hxx,
{{ cross_sums(each.name, ["x"], ["hx"]) }}
    {%- endif %}
    {%- endfor %}
    {%- for each in series if complete %},

{{ power_sums(each.name, none) }},
    {% if each.metric.name in faulty %}
{{ faults(each.name) }},
    {% endif %}
    {% if each.metric.settings.needs_rows %}
    count({{ each.metric.name }}_calendar_rows) as {{ each.name }}_present,
    sum(ln({{ each.metric.name }}_rows)) as {{ each.name }}_logrows,
    sum(power(ln({{ each.metric.name }}_rows), 2)) as {{ each.name }}_logrowssquared,
    {% endif %}
    max({{ each.name }}_x) as {{ each.name }}_largest,
    count(case when {{ each.name }}_x = 1 then 1 end) as {{ each.name }}_ones,
    count(case when {{ each.name }}_x > floor(least({{ each.name }}_x, 1e15)) then 1 end) as {{ each.name }}_fractional,
    sum({{ each.name }}_y / {{ each.name }}_x) as {{ each.name }}_yoverx
    {%- if calendar %},
{{ power_sums(each.name, "c") }},
    {% if each.metric.name in faulty %}
{{ faults(each.name, "c") }},
    {% endif %}
{{ cross_sums(each.name, ["x", "y"], ["cx", "cy"]) }}
    {%- endif %}
    {%- if history %},
{{ power_sums(each.name, "h") }},
{{ cross_sums(each.name, ["x", "y", "cx", "cy"] if calendar else ["x", "y"], ["hx", "hy"]) }}
    {%- endif %}
    {%- endfor %}

from {{ entry_values }} as entry_values
group by {{ range(1, 6 + groups | length) | join(", ") | safe }}
