-- The rows of a metric that is measured over its receivers.
select
    unit_id,
    nullif(trim(cast({{ metric.name }}_receiver as text)), '') as receiver,
    cast(day as date) as day,
    {% if metric.decimal %}{{ metric.name }}_value{% else %}cast({{ metric.name }}_value as double precision){% endif %} as amount
from {{ rows }} as source
where day >= {{ window.first }} and day < {{ window.closes }}
