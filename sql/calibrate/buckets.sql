-- The power sums of random buckets of units. Each shuffle fills the buckets anew.
{% from "macros.sql" import power_sums, faults %}
select
    shuffles.shuffle,
    (entry_values.lot * shuffles.factor + shuffles.addend) % {{ prime }} % {{ buckets }} as bucket,
    count(*) as n
    {%- for each in series %},

{{ power_sums(each.name, none) }},
{{ faults(each.name) }}
    {%- endfor %}

from {{ entry_values }} as entry_values
cross join {{ shuffles }} as shuffles
where counted
group by 1, 2
