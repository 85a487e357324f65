-- The power sums of the whole site over one period.
{% from "macros.sql" import power_sums, faults %}
select
    count(*) as n
    {%- for each in series %},

{{ power_sums(each.name, none) }},
{{ faults(each.name) }}
    {%- endfor %}

from {{ entry_values }} as entry_values
where counted
