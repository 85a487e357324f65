-- Each unit once, as the entries of one experiment. Its `lot` is 28 random bits that depend on its
-- id and the seed alone, on any engine. Where clusters were randomised, it is the number of its block.
{% from "macros.sql" import lot %}
select
    0 as experiment_no,
    unit_id,
    entry_day,
    {% if blocks %}
    block as lot
    {% else %}
{{ lot("digest") }} as lot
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
