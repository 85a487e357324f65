-- The fold, one word and one bucket of units at a time. Their hash table fits the processor's
-- cache; over all units at once, Postgres spends most of the fold waiting for memory.
{% set log %}
(select period, variant, segment, unit_ids from {{ bundles }} as bundles where bundles.bucket = parts.bucket)
{% endset %}
{% set slots %}
(select * from {{ slots_table }} as slots where slots.word = parts.word)
{% endset %}
{% set only_word %}parts.word{% endset %}
select folded.*
from (
    select word, generate_series({{ first }}, {{ buckets - 1 }}, {{ step }}) as bucket
    from generate_series(0, {{ words - 1 }}) as word
) as parts,
lateral (
{% include "fold.sql" %}

) as folded
