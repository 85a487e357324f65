-- The totals of everyone in `units`, in one view of unit_values.sql.
select
    faults_{{ v }} as faults,
    count(*) as n,
    count(*) filter (where listed_{{ v }} > 1) as repeated
    {%- for position, _ in view.series %},
    {% set s = loop.index0 %}
    count(x_{{ v }}_{{ position }}) as active_{{ s }}, sum(x_{{ v }}_{{ position }}) as x_{{ s }}, sum(y_{{ v }}_{{ s }}) as y_{{ s }}
    {%- endfor %}

from {{ unit_values }} as unit_values
where listed_{{ v }} > 0
group by faults_{{ v }}
