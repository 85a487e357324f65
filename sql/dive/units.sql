-- One row for each subject (an experiment and a metric) and analysed unit: its total as the audit
-- counted it, and its total before the experiment. Both are NULL unless above zero.
{% macro of_subject(table, column) %}
case subjects.metric
        {% for each in series %}
        when '{{ each.name }}' then {{ table }}.{{ each.name }}_{{ column }}
        {% endfor %}
    end
{%- endmacro %}
select
    subjects.subject,
    subjects.epsilon,
    during.unit_id,
    during.stratum,
    during.arm,
    {% if clustered %}coalesce(during.block, 0){% else %}0{% endif %} as block,
    {{ of_subject("during", "x") }} as x,
    {{ of_subject("during", "fault") }} as fault,
    {% if history %}{{ of_subject("during", "hx") }}{% else %}cast(null as double precision){% endif %} as earlier
from {{ entry_values }} as during
join {{ subjects }} as subjects on subjects.experiment_no = during.experiment_no
where during.counted
