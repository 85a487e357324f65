-- Each unit with the number of its group by each column: -2 is `(missing)`, and -1 `(other)`.
-- A column's lookup table lists its named groups: each one's value, or its range of numbers.
-- NaN is above every number on all engines.
select
    units.*
    {%- for column, numeric, _ in lookups %},
    case
        when units.{{ column }} is null{% if numeric %} or abs(units.{{ column }}) > {{ largest }}{% endif %} then -2
        else coalesce({{ column }}_groups.group_no, -1)
    end as {{ column }}_group
    {%- endfor %}

from {{ units }} as units
{% for column, numeric, table in lookups %}
left join {{ table }} as {{ column }}_groups
    on {{ column }}_groups.{{ key }} = units.{{ key }}
    {% if numeric %}
    and units.{{ column }} between {{ column }}_groups.low and {{ column }}_groups.high
    {% else %}
    and units.{{ column }} = {{ column }}_groups.value
    {% endif %}
{% endfor %}
