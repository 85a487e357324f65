-- What the sums need not look for: a history, if no unit has one, and faults, in most metrics.
select
    min(day) < {{ openings.last }} as any_history
    {%- for metric in metrics %},
    min({{ metric.name }}_total) < {{ metric.floor }} or max({{ metric.name }}_total) > {{ metric.ceiling }} as {{ metric.name }}_faulty
    {%- endfor %}

from {{ unit_values }} as unit_values
