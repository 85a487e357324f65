-- The power sums of random buckets of units. Each shuffle fills the buckets anew.
{% from "macros.sql" import power_sums, powered %}
select
    shuffles.shuffle,
    (population.lot * shuffles.factor + shuffles.addend) % {{ prime }} % {{ buckets }} as bucket,
    coalesce(unit_values.faults_0, 0) as faults,
    count(*) as n
    {%- for position, epsilon in view.series %},
{{ power_sums("x_0_%d" % position, powered("x_0_%d" % position, epsilon), loop.index0) }}
    {%- endfor %}

from {{ population }} as population
left join {{ unit_values }} as unit_values on unit_values.unit_id = population.unit_id
cross join {{ shuffles }} as shuffles (shuffle, factor, addend)
group by 1, 2, 3
