-- Computes one column of a source for every row, to see whether that is where a bad value lies.
select {% if column %}max(length(cast({{ column }} as text))){% else %}count(*){% endif %} as probed
from {{ rows }} as source
