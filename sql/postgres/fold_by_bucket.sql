-- The fold, one bucket of units at a time. A bucket's hash table fits the processor's cache;
-- over all units at once, Postgres spends most of the fold waiting for memory.
{% set log %}
(select period, variant, segment, unit_ids from {{ bundles }} as bundles where bundles.bucket = buckets.bucket)
{% endset %}
select folded.*
from generate_series({{ first }}, {{ buckets - 1 }}, {{ step }}) as buckets (bucket),
lateral (
{% include "fold.sql" %}
) as folded
