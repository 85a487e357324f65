-- With each x of entry_totals.sql, its y: x^(1-ε), or ln x at ε = 1. Where lower is better, ε is negative.
{% from "macros.sql" import powered %}
select
    totals.*
    {%- for each in series %}
    {%- for prefix in prefixes %},
    {{ powered(each.name ~ "_" ~ prefix ~ "x", each.aversion) }} as {{ each.name }}_{{ (prefix ~ "y") }}
    {%- endfor %}
    {%- endfor %}

from {{ entry_totals }} as totals
