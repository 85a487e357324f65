-- One row for each unit that had joined.
-- Where a unit's rows disagree on an attribute, the attribute is missing.
select
    unit_id,
    count(*) as listings,
    cast(min(joined_on) as date) as joined_on
    {%- for attribute in attributes %},
    {% set value %}{% if attribute.numeric %}cast({{ attribute.column }} as double precision){% else %}nullif(trim(cast({{ attribute.column }} as text)), ''){% endif %}{% endset %}
    case when min({{ value }}) = max({{ value }}) then min({{ value }}) end as {{ attribute.column }},
    coalesce(min({{ value }}) <> max({{ value }}), false) as {{ attribute.column }}_conflicts
    {%- endfor %}

from {{ sources.units }} as units
where unit_id is not null and (joined_on is null or joined_on < {{ closes }})
{% if share is defined and share %}
    and {{ share }}
{% endif %}
group by unit_id
