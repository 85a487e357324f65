-- Everyone in `units` who had joined by the window's end, once.
select unit_id, count(*) as listings
from {{ units }} as units
where unit_id is not null and (joined_on is null or joined_on < {{ closes }})
{% if share %}
    and {{ share }}
{% endif %}
group by unit_id
