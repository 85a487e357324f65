-- One row for each subject (an experiment and a metric) and analysed unit: its total in the
-- window, capped as in the audit, and its total before. Both are NULL unless above zero.
select
    subject, epsilon, unit_id, stratum, arm, earlier, faulty,
    case when total > cap then cap else total end as x
from (
    select
        subjects.subject, subjects.epsilon, subjects.cap,
        enrolled.unit_id, enrolled.stratum, enrolled.arm,
        case subjects.slot
            {% for slot in slots %}
            when {{ loop.index0 }} then x_{{ slot.during }}_{{ slot.position }}
            {% endfor %}
        end as total,
        case subjects.slot
            {% for slot in slots %}
            when {{ loop.index0 }} then x_{{ slot.before }}_{{ slot.position }}
            {% endfor %}
        end as earlier,
        case subjects.slot
            {% for slot in slots %}
            when {{ loop.index0 }} then (faults_{{ slot.during }} & {{ 3 * 4 ** slot.position }}) <> 0
            {% endfor %}
        end as faulty
    from {{ enrolled }} as enrolled
    left join {{ unit_values }} as unit_values on unit_values.unit_id = enrolled.unit_id
    join {{ subjects }} as subjects on subjects.experiment_no = enrolled.experiment_no
) as totals
