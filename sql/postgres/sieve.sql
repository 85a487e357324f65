-- A bitmap of the units' hashed ids. It fits the processor's cache, where a hash join's table does not.
select array_agg(coalesce(bits, 0) order by place) as words
from generate_series(0, {{ size - 1 }}) as place
left join (
    select (hashint8(unit_id) >> 6) & {{ size - 1 }} as place, bit_or(1::bigint << (hashint8(unit_id) & 63)) as bits
    from {{ units }} as units
    group by 1
) as filled using (place)
