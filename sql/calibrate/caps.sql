-- Percentiles of the population's non-zero totals, in one view of unit_values.sql.
select
    {% for column in view.columns %}
    percentile_cont({{ column.metric.cap_percentile / 100 }}) within group (order by x_0_{{ loop.index0 }}) as cap_{{ loop.index0 }}{% if not loop.last %},{% endif %}

    {% endfor %}
from {{ population }} as population
join {{ unit_values }} as unit_values on unit_values.unit_id = population.unit_id
