-- Sums of cells, added up over the keys that are not listed.
select
    {{ keys | join(", ") | safe }}
    {%- for column, function in columns %},
    {{ function }}({{ column }}) as {{ column }}
    {%- endfor %}

from {{ cells }} as cells
group by {{ keys | join(", ") | safe }}
