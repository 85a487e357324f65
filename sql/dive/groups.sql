-- The power sums of each arm by each breakdown: earlier activity, then the attributes.
-- Units are summed once, into the cells of all breakdowns together.
with powered as (
    select units.*, case when epsilon = 1 then ln(x) else power(x, 1 - epsilon) end as y
    from {{ grouped_units }} as units
),
cells as (
    select
        subject, stratum, arm, block{% for column in columns %}, {{ column }}_group{% endfor %},
        count(*) as n, count(x) as active,
        coalesce(sum(x), 0) as x, coalesce(sum(y), 0) as y,
        coalesce(sum(x * x), 0) as xx, coalesce(sum(y * y), 0) as yy, coalesce(sum(x * y), 0) as xy
    from powered
    group by subject, stratum, arm, block{% for column in columns %}, {{ column }}_group{% endfor %}

)
{% for column in columns %}
select
    subject, stratum, arm, block, {{ loop.index0 }} as breakdown, {{ column }}_group as group_no,
    cast(sum(n) as bigint) as n, cast(sum(active) as bigint) as active,
    sum(x) as x, sum(y) as y, sum(xx) as xx, sum(yy) as yy, sum(xy) as xy
from cells
group by subject, stratum, arm, block, {{ column }}_group
{% if not loop.last %}
union all
{% endif %}
{% endfor %}
