-- The totals of everyone in `units`, for all views of unit_values.sql in one scan.
{% from "macros.sql" import powered %}
select
    {% for view in views %}
    {% set v = loop.index0 %}
    listed_{{ v }} > 0 as v{{ v }}_listed,
    faults_{{ v }} as v{{ v }}_faults,
    count(*) filter (where listed_{{ v }} > 1) as v{{ v }}_repeated,
    {% for position, epsilon in view.series %}
    {% set x = "x_%d_%d" % (v, position) %}
    {% set s = loop.index0 %}
    count({{ x }}) as v{{ v }}_active_{{ s }}, sum({{ x }}) as v{{ v }}_x_{{ s }}, sum({{ powered(x, epsilon) }}) as v{{ v }}_y_{{ s }},
    {% endfor %}
    {% endfor %}
    count(*) as n
from {{ unit_values }} as unit_values
group by {% for _ in views %}listed_{{ loop.index0 }} > 0, faults_{{ loop.index0 }}{% if not loop.last %}, {% endif %}{% endfor %}

