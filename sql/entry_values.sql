-- One row for each analysed unit, with its x and y from the day on which it begins to count.
-- cx and cy are the same over the calendar window, which is what the site is measured over.
-- hx is its history: what it has from the first day of that on, less what it has after the last.
{% from "macros.sql" import powered %}
{% macro capped(table, each, part) %}
{% if each.metric.own_caps %}case when {{ table }}.{{ each.name }}_x > {{ each.name }}_capx then {{ each.name }}_cap{{ part }} else {{ table }}.{{ each.name }}_{{ part }} end
{%- else %}{{ table }}.{{ each.name }}_{{ part }}{% endif %}
{% endmacro %}
{% macro from_day(table, alias, day) %}
left join {{ table }} as {{ alias }}
    on {{ alias }}.unit_id = entries.unit_id
    and {{ alias }}.previous_day < {{ day }}
    and {{ alias }}.day >= {{ day }}
{% endmacro %}
{% macro history_of(each) %}
{% set after %}coalesce({{ after_history }}.{{ each.name }}_total, 0){% endset %}
{% set total %}since.{{ each.name }}_total - {{ after }}{% endset %}
{% set cap %}{% if each.metric.own_caps %}{{ each.name }}_capx{% elif each.metric.cap %}{{ each.metric.cap }}{% endif %}{% endset %}
case when {{ total }} > 1e-12 * abs({{ after }}) + {{ 1 / each.metric.ceiling }}
        then {% if cap %}least({{ total }}, {{ cap }}){% else %}{{ total }}{% endif %} end
{%- endmacro %}
{% set first_day %}case when experiments.from_entry then entries.entry_day else experiments.opens end{% endset %}
{% set history_closes %}least(entries.assigned_day, experiments.history_closes){% endset %}
select
    entries.*,
    experiments.opens,
    {{ first_day }} <= {{ last_entry }} as counted
    {%- for each in series %},

    {{ capped("own", each, "x") }} as {{ each.name }}_x,
    {{ capped("own", each, "y") }} as {{ each.name }}_y,
    own.{{ each.name }}_fault
    {%- if calendar %},
    {{ capped("calendar", each, "x") }} as {{ each.name }}_cx,
    {{ capped("calendar", each, "y") }} as {{ each.name }}_cy,
    calendar.{{ each.name }}_fault as {{ each.name }}_cfault
    {%- endif %}
    {%- if after_history %},
    {{ history_of(each) }} as {{ each.name }}_hx,
    {{ powered(history_of(each), each.epsilon) }} as {{ each.name }}_hy
    {%- endif %}
    {%- endfor %}

from {{ entries }} as entries
join {{ experiments }} as experiments on experiments.experiment_no = entries.experiment_no
{{ from_day(unit_values, "own", first_day) }}
{%- if calendar %}
{{ from_day(calendar_values, "calendar", "experiments.opens" | safe) }}
{%- endif %}
{%- if after_history %}
{{ from_day(calendar_values, "since", history_closes + " - experiments.history_days") }}
{%- endif %}
{%- if after_history == "afterwards" %}
{{ from_day(calendar_values, "afterwards", history_closes) }}
{%- endif %}
