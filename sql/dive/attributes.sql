-- Each unit's attributes. Numbers are rounded, so that their groups are a histogram.
{% from "dive/macros.sql" import rounded_down %}
select
    unit_id
    {%- for attribute in attributes %},
    {% if attribute.numeric %}{{ rounded_down(attribute.column, 4) }}{% else %}{{ attribute.column }}{% endif %} as {{ attribute.column }}
    {%- endfor %}

from {{ unit_attributes }} as units
