-- How many units have rows in `units` that disagree, for each attribute.
select
    {% for attribute in attributes %}
    count(*) filter (where {{ attribute.column }}_conflicts) as {{ attribute.column }}{% if not loop.last %},{% endif %}

    {% endfor %}
from {{ unit_attributes }} as units
