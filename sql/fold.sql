-- One row for a unit's assignments in dozens of experiments, each in its own bits of a word.
-- Repeats vanish in bit_or, and assignments that disagree leave a mark (see warehouse/packing.py).
{% from "macros.sql" import slot_of_row %}
select unit_id, {% if only_word %}{{ only_word }} as {% endif %}word, bit_or(bits) as bits
from (
    {% if bundled %}
    select unnest(log.unit_ids) as unit_id, slots.word, slots.bits
    {% else %}
    -- As a filter, it would be tested before the join, and fail on other experiments' bad ids.
    select log.unit_id, slots.word, case when log.complete then slots.bits end as bits
    {% endif %}
    from {{ log }} as log
    join {{ slots }} as slots on {{ slot_of_row() }}
) as seen
-- With the word first, DuckDB keeps its units together in memory.
group by {% if not only_word %}word, {% endif %}unit_id
having bit_or(bits) is not null
