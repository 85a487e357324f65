-- The sums of some tables of cells, added up over the keys that are not listed.
{% set by %}{{ keys | join(", ") | safe }}{% endset %}
select
    {{ by }}
    {%- for column, function in columns %},
    {{ function }}({{ column }}) as {{ column }}
    {%- endfor %}

from (
    {% for table in cells %}
    {% if not loop.first %}
    union all
    {% endif %}
    select {{ by }}{% for column, _ in columns %}, {{ column }}{% endfor %} from {{ table }} as cells
    {% endfor %}
) as cells
group by {{ by }}
