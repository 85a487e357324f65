-- One row for each analysed unit, with its x and y from the day on which it begins to count.
-- cx and cy are the same over the calendar window, which is what the site is measured over.
{% macro capped(table, each, part) %}
{% if each.metric.own_caps %}case when {{ table }}.{{ each.name }}_x > {{ each.name }}_capx then {{ each.name }}_cap{{ part }} else {{ table }}.{{ each.name }}_{{ part }} end
{%- else %}{{ table }}.{{ each.name }}_{{ part }}{% endif %}
{% endmacro %}
{% set first_day %}case when experiments.from_entry then entries.entry_day else experiments.opens end{% endset %}
select
    entries.*,
    {{ first_day }} <= {{ last_entry }} as counted
    {%- for each in series %},
    {{ capped("own", each, "x") }} as {{ each.name }}_x,
    {{ capped("own", each, "y") }} as {{ each.name }}_y,
    own.{{ each.name }}_fault
    {%- if calendar_values %},
    {{ capped("calendar", each, "x") }} as {{ each.name }}_cx,
    {{ capped("calendar", each, "y") }} as {{ each.name }}_cy,
    calendar.{{ each.name }}_fault as {{ each.name }}_cfault
    {%- endif %}
    {%- endfor %}

from {{ entries }} as entries
join {{ experiments }} as experiments on experiments.experiment_no = entries.experiment_no
left join {{ unit_values }} as own
    on own.unit_id = entries.unit_id
    and own.previous_day < {{ first_day }}
    and own.day >= {{ first_day }}
{% if calendar_values %}
left join {{ calendar_values }} as calendar
    on calendar.unit_id = entries.unit_id
    and calendar.previous_day < experiments.opens
    and calendar.day >= experiments.opens
{% endif %}
