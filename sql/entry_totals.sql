-- One row for each analysed unit, with its total from the day on which it begins to count.
-- The calendar's total is over the whole window, which is what the site is measured over. For a
-- `quiet` unit, which had nothing in the window before that day, the two are one.
-- Each total comes as an x, which is NULL unless it is positive and usable: the unit's own, the
-- calendar's (cx) and the history's (hx).
-- The history is what the unit has from the first day of that on, less what it has after the last.
{% from "macros.sql" import usable, fault %}
{% macro from_day(table, alias, day, asked) %}
left join {{ table }} as {{ alias }}
    on {{ alias }}.unit_id = entries.unit_id
    and {{ alias }}.previous_day < entries.{{ day }} and {{ alias }}.day >= entries.{{ day }}
    and {{ alias }}.previous_day < {{ asked.last }} and {{ alias }}.day >= {{ asked.first }}
{% endmacro %}
select
    entries.*,
    entries.first_day <= {{ last_entry }}{% if metrics[0].settings.needs_rows %} and own.{{ metrics[0].name }}_rows is not null{% endif %} as counted
    {%- for metric in metrics if metric.settings.needs_rows %},
    own.{{ metric.name }}_rows,
    {{ "calendar" if calendar else "own" }}.{{ metric.name }}_rows as {{ metric.name }}_calendar_rows
    {%- endfor %}
    {%- for each in series %}
    {% set metric, doubtful = each.metric, each.metric.name in faulty %}
    {% set cap %}{% if metric.own_caps %}{{ metric.name }}_cap{% elif metric.cap %}{{ metric.cap }}{% endif %}{% endset %}
    {%- for table, prefix in [("own", ""), ("calendar", "c")] if calendar or table == "own" %},
    {% set total %}{{ table }}.{{ metric.name }}_total{% endset %}
    {{ usable(total, metric, cap, doubtful) }} as {{ each.name }}_{{ prefix ~ "x" }}
    {%- if doubtful %},
    {{ fault(total, metric) }} as {{ each.name }}_{{ prefix ~ "fault" }}
    {%- endif %}
    {%- endfor %}
    {%- if after_history %},
    {% set since %}since.{{ metric.name }}_total{% endset %}
    {% set history %}{{ since }} - coalesce({{ after_history }}.{{ metric.name }}_total, 0){% endset %}
    {# A difference of two sums of floats can be mere rounding. #}
    {% set least %}1e-12 * abs({{ since }}) + {{ 1 / metric.ceiling }}{% endset %}
    {{ usable(history, metric, cap, doubtful, least) }} as {{ each.name }}_hx
    {%- endif %}
    {%- endfor %}

from {{ entry_days }} as entries
{% if calendar %}
{{ from_day(calendar_values, "calendar", "opens", openings) }}
{%- endif %}
{% if quiet %}
{{ from_day(unit_values, "own", "opens", openings) }}
{%- else %}
{{ from_day(unit_values, "own", "first_day", window) }}
{%- endif %}
{% if after_history %}
{{ from_day(calendar_values, "since", "history_opens", histories) }}
{%- endif %}
{% if after_history == "afterwards" %}
{{ from_day(calendar_values, "afterwards", "history_closes", histories_end) }}
{%- endif %}
{% if quiet %}
where own.day is null or own.day >= entries.first_day
{% elif quiet is false %}
where calendar.day < entries.first_day
{% endif %}
