-- For each block, what its arm's sums of x and y would lose without it. Added over the blocks,
-- the other columns are the arm's: each receiver is shared out among the blocks that gave to it.
{% from "macros.sql" import usable, powered %}
{% set x, without = usable("whole", metric, none), usable("whole - part" | safe, metric, none) %}
select
    comparison, arm, block,
    sum(case when whole < {{ metric.floor }} then 1 / cast(parts as double precision) else 0 end) as negative,
    sum(case when {{ x }} > 0 then 1 / cast(parts as double precision) else 0 end) as active,
    sum(coalesce({{ x }}, 0) / parts) as x,
    sum(coalesce({{ x }}, 0) - coalesce({{ without }}, 0)) as x_lost
    {%- for each in metric.series %},
    sum(coalesce({{ powered(x, each.aversion) }}, 0) / parts) as {{ each.name }}_y,
    sum(coalesce({{ powered(x, each.aversion) }}, 0) - coalesce({{ powered(without, each.aversion) }}, 0)) as {{ each.name }}_y_lost
    {%- endfor %}

from {{ parts }} as parts
group by comparison, arm, block
