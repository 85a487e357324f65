-- Each unit once, as the entries of one experiment. Its `lot` is 28 random bits that depend on its
-- id and the seed alone, on any engine. Where clusters were randomised, it is the number of its block.
select
    0 as experiment_no,
    unit_id,
    entry_day,
    {% if blocks %}
    block as lot
    {% else %}
    {% for position in range(7) %}
    {% if not loop.first %}+ {% endif %}cast(strpos('123456789abcdef', substr(digest, {{ position + 1 }}, 1)) as bigint) * {{ 16 ** position }}
    {% endfor %} as lot
    {% endif %}
from (
    select
        unit_id,
        {% if entered %}greatest(min(entry_day), cast({{ opens }} as date)){% else %}cast({{ opens }} as date){% endif %} as entry_day,
        {% if blocks %}
        min(arm * {{ blocks }} + block) as block,
        {% endif %}
        md5(cast({{ seed }} as text) || ':' || cast(unit_id as text)) as digest
    from {{ rows }} as source
    where unit_id is not null
    {% if joined_by %}
    and (joined_on is null or joined_on < {{ joined_by }})
    {% endif %}
    group by unit_id
) as units
