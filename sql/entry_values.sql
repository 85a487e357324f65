-- Each analysed unit's x and y: of its own total, of the calendar's (cx, cy) and of its history
-- (hx, hy). x is NULL unless the total is positive and usable. y is x^(1-ε), or ln x at ε = 1.
-- Where lower is better, ε is negative.
{% from "macros.sql" import usable, fault, powered %}
select
    totals.*
    {%- for each in series %}
    {% set cap %}{% if each.metric.own_caps %}{{ each.metric.name }}_cap{% elif each.metric.cap %}{{ each.metric.cap }}{% endif %}{% endset %}
    {%- for total, x, y, why_not in pairs %},
    {% set column %}{{ each.metric.name }}_{{ total }}{% endset %}
    {# A history is a difference, which the survey has not seen. #}
    {% set value = usable(column, each.metric, cap, each.metric.name in faulty or not why_not) %}
    {{ value }} as {{ each.name }}_{{ x }},
    {{ powered(value, each.aversion) }} as {{ each.name }}_{{ y }}
    {%- if why_not and each.metric.name in faulty %},
    {{ fault(column, each.metric) }} as {{ each.name }}_{{ why_not }}
    {%- endif %}
    {%- endfor %}
    {%- endfor %}

from {{ entry_totals }} as totals
