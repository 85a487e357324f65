-- Computes one column of a source for every row, to see whether that is where a bad value lies.
-- The amounts of `offers` may be text, which the plan casts.
select
    {% if column == "amount" %}max(cast(amount as double precision))
    {% elif column %}max(length(cast({{ column }} as text)))
    {% else %}count(*)
    {% endif %}
    as probed
from {{ rows }} as source
