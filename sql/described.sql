-- The given units, with what `units` says of them.
select
    units.*,
    site_units.unit_id is not null as listed,
    site_units.joined_on
    {%- for attribute in attributes %},
    site_units.{{ attribute.column }}
    {%- endfor %}

from {{ units }} as units
left join {{ unit_attributes }} as site_units on site_units.unit_id = units.unit_id
