-- The given units, with their attributes.
select units.*{% for attribute in attributes %}, attributes.{{ attribute.column }}{% endfor %}

from {{ units }} as units
left join {{ unit_attributes }} as attributes on attributes.unit_id = units.unit_id
