-- Which metrics have a total that cannot be used. The others' sums need not count faults.
select
    {% for metric in metrics %}
    min({{ metric.name }}_total) < {{ metric.floor }} or max({{ metric.name }}_total) > {{ metric.ceiling }} as {{ metric.name }}_faulty{% if not loop.last %},{% endif %}

    {% endfor %}
from {{ unit_values }} as unit_values
where day >= {{ first_start }}
