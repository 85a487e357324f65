-- One row for a unit's assignments in up to 31 experiments, each in its own bits of a word.
-- Repeats vanish in bit_or, and assignments that disagree leave a mark (see warehouse/packing.py).
{% from "macros.sql" import fenced, slot_of_row %}
select unit_id, word, bit_or(bits) as bits
from (
    select {% if bundled %}unnest(log.unit_ids){% else %}log.unit_id{% endif %} as unit_id, slots.word, slots.bits
    from {{ log if bundled else fenced(log) }} as log
    join {{ slots }} as slots on {{ slot_of_row() }}
    {% if not bundled %}
    where log.complete
    {% endif %}
) as seen
group by word, unit_id  -- in this order, DuckDB keeps a word's units together in memory
