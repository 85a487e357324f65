-- One row for each analysed unit, with its total from the day on which it begins to count.
-- The calendar's total is over the whole window, which is what the site is measured over.
-- The history is what the unit has from the first day of that on, less what it has after the last.
{% macro from_day(table, alias, day, earliest) %}
left join {{ table }} as {{ alias }}
    on {{ alias }}.unit_id = entries.unit_id
    and {{ alias }}.previous_day < {{ day }}
    and {{ alias }}.day >= {{ day }}
    {% if earliest %}
    and {{ alias }}.day >= {{ earliest }}
    {% endif %}
{% endmacro %}
{% set first_day %}case when experiments.from_entry then entries.entry_day else experiments.opens end{% endset %}
{% set history_closes %}least(entries.assigned_day, experiments.history_closes){% endset %}
select
    entries.*,
    experiments.opens,
    {{ first_day }} <= {{ last_entry }}{% if metrics[0].settings.needs_rows %} and own.{{ metrics[0].name }}_rows is not null{% endif %} as counted
    {%- for metric in metrics %},
    {% if metric.own_caps %}
    experiments.{{ metric.name }}_cap,
    {% endif %}
    {% if metric.settings.needs_rows %}
    own.{{ metric.name }}_rows,
    {{ "calendar" if calendar else "own" }}.{{ metric.name }}_rows as {{ metric.name }}_calendar_rows,
    {% endif %}
    own.{{ metric.name }}_total
    {%- if calendar %},
    calendar.{{ metric.name }}_total as {{ metric.name }}_calendar
    {%- endif %}
    {%- if after_history %},
    {# A difference of two sums of floats can be mere rounding. #}
    {% set after %}coalesce({{ after_history }}.{{ metric.name }}_total, 0){% endset %}
    case when since.{{ metric.name }}_total - {{ after }} > 1e-12 * abs({{ after }})
        then since.{{ metric.name }}_total - {{ after }} end as {{ metric.name }}_history
    {%- endif %}
    {%- endfor %}

from {{ entries }} as entries
join {{ experiments }} as experiments on experiments.experiment_no = entries.experiment_no
{{ from_day(unit_values, "own", first_day, first_start) }}
{%- if calendar %}
{{ from_day(calendar_values, "calendar", "experiments.opens" | safe, first_start) }}
{%- endif %}
{%- if after_history %}
{{ from_day(calendar_values, "since", history_closes + " - experiments.history_days", none) }}
{%- endif %}
{%- if after_history == "afterwards" %}
{{ from_day(calendar_values, "afterwards", history_closes, none) }}
{%- endif %}
