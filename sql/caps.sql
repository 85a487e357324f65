-- Percentiles of the non-zero totals of each experiment's analysed units, all arms together.
select
    experiment_no
    {%- for each in series %},
    percentile_cont({{ each.metric.settings.cap_percentile / 100 }}) within group (order by {{ each.name }}_x) as {{ each.name }}_cap
    {%- endfor %}

from {{ entry_values }} as entry_values
where counted
group by experiment_no
