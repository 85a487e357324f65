-- The log as arrays of ids, split into buckets by unit. This one scan serves the census and
-- the fold. Incomplete rows are in no bucket.
select
    period, variant, segment,
    case when complete then {{ unit_hash }} & {{ buckets - 1 }} end as bucket,
    array_agg(unit_id) as unit_ids
from {{ exposures }} as exposures
{% if passes > 1 %}
where (coalesce({{ unit_hash }}, 0) & {{ buckets - 1 }}) % {{ passes }} = {{ this_pass }}
{% endif %}
group by period, variant, segment, bucket
