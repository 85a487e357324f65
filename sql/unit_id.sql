{# An id in the one spelling by which sources are joined, and NULL where it stands for nobody. #}
{% if kind == "uuid" %}
nullif({{ id }}, '00000000-0000-0000-0000-000000000000')
{% elif kind == "float" %}
nullif({{ id }}, cast('NaN' as double precision))
{% elif kind == "fraction_as_text" %}
case
    when {{ id }} = floor({{ id }}) and abs({{ id }}) < 9e18 then cast(cast({{ id }} as bigint) as text)
    else cast({{ id }} as text)
end
{% else %}
{% set text %}trim(cast({{ id }} as text)){% endset %}
{# The cheap tests come first: this runs on every row of the log. Other ids keep their case. #}
case
    when {{ text }} like '________-____-____-____-____________'
        then nullif(lower({{ text }}), '00000000-0000-0000-0000-000000000000')
    when {{ text }} like '%.%0' and {{ text }} ~ '^-?[0-9]+[.]0+$' then split_part({{ text }}, '.', 1)
    when length({{ text }}) = 32 and {{ text }} ~ '^[0-9A-F]+$'
        then nullif(lower({{ text }}), '00000000000000000000000000000000')
    when {{ text }} not in ('', 'null', 'NULL', 'None', 'nan', 'NaN', 'undefined') then {{ text }}
end
{% endif %}
