-- The bins of each numeric column in each experiment, all arms together: its values where they
-- are few, else quantiles. Equal values share a bin.
{% from "fairness/macros.sql" import usable, bin_key %}
with counted as (
    {% for scale in scales %}
    {% if not loop.first %}union all{% endif %}

    select experiment_no, {{ loop.index0 }} as scale, {{ scale.exact_up_to }} as exact_up_to, {{ scale.bins }} as bins, x, cast(count(*) as double precision) as n
    from (select experiment_no, {{ bin_key(scale) }} as x from {{ units }} as units where {{ usable(scale) }}) as numbers
    group by experiment_no, x
    {% endfor %}
),
placed as (
    select
        experiment_no, scale, x,
        case
            when count(*) over (partition by experiment_no, scale) <= exact_up_to then x
            else floor(
                (sum(n) over (partition by experiment_no, scale order by x rows unbounded preceding) - n / 2)
                * bins / sum(n) over (partition by experiment_no, scale)
            )
        end as bin
    from counted
)
select experiment_no, scale, min(x) as low, max(x) as high
from placed
group by experiment_no, scale, bin
