-- What each unit has from a given day on: a row answers for any day after `previous_day`, up to
-- `day`. A unit that has nothing from some day on has no row for it.
-- A mean or a ratio is one sum over another, `rows`. A maximum, too, exists only with some rows.
{% from "macros.sql" import distribute_by %}
{% macro combined(metric) %}{{ "max" if metric.settings.aggregate == "max" else "sum" }}{% endmacro %}
{% macro counting(column) %}{% if first_days %}case when days.counts then {{ column }} end{% else %}{{ column }}{% endif %}{% endmacro %}
with daily as (
    select
        facts.unit_id,
        days.age,
        min(days.counts_from) as day
        {%- for metric in metrics %},
        {{ combined(metric) }}({{ counting(metric.name ~ "_value") }}) as {{ metric.name }}_value
        {%- if metric.settings.needs_rows %},
        sum({{ counting(metric.name ~ "_rows") }}) as {{ metric.name }}_rows
        {%- endif %}
        {%- endfor %}

    from {% if distribute %}(select * from {{ facts }} as facts {{ distribute_by("unit_id") }}){% else %}{{ facts }}{% endif %} as facts
    join {{ days }} as days on days.day = facts.day
    where facts.unit_id is not null
    {% if share %}
        and {{ share }}
    {% endif %}
    {% if only %}
        and facts.unit_id in (select unit_id from {{ only }} as wanted)
    {% endif %}
    group by facts.unit_id, days.age
)
select
    unit_id,
    coalesce(lead(day) over (partition by unit_id order by age), {{ eve }}) as previous_day,
    day
    {%- for metric in metrics %},
    {% set rows %}case when sum({{ metric.name }}_rows) over onwards > 0 then sum({{ metric.name }}_rows) over onwards end{% endset %}
    {% if metric.settings.needs_rows %}
    {{ rows }} as {{ metric.name }}_rows,
    {% endif %}
    cast({{ combined(metric) }}({{ metric.name }}_value) over onwards as double precision)
    {%- if metric.settings.aggregate == "mean" or metric.settings.denominator %} / {{ rows }}{% endif %} as {{ metric.name }}_total
    {%- endfor %}

from daily
window onwards as (
    partition by unit_id order by age{% if first_days %} range {{ first_days - 1 }} preceding{% endif %}

)
