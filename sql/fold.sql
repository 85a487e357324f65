-- One row for a unit's assignments in up to 31 experiments, each in its own bits of a word.
-- Repeats vanish in bit_or, and assignments that disagree leave a mark (see warehouse/packing.py).
select unit_id, word, bit_or(bits) as bits
from (
    select {% if bundled %}unnest(log.unit_ids){% else %}log.unit_id{% endif %} as unit_id, slots.word, slots.bits
    from {{ log }} as log
    join {{ slots }} as slots using (period, variant, segment)
    {% if not bundled %}
    where log.complete
    {% endif %}
) as seen
group by unit_id, word
