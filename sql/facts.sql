-- The rows of the metrics' sources, one below the other. Decimals stay decimals, so that a full
-- refund leaves exactly zero.
{% for source in sources %}
{% if not loop.first %}
union all
{% endif %}
select
    unit_id,
    cast(day as date) as day
    {%- for metric in metrics %},
    {% if not source.holds(metric) %}cast(null as integer)
    {%- elif metric.decimal %}{{ metric.name }}_value
    {%- else %}cast({{ metric.name }}_value as double precision){% endif %} as {{ metric.name }}_value
    {%- if metric.settings.needs_rows %},
    cast({{ metric.name }}_rows as double precision) as {{ metric.name }}_rows
    {%- endif %}
    {%- endfor %}

from {{ source.rows }} as source
where day >= {{ window.first }} and day < {{ window.closes }}
{% endfor %}
