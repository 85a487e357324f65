-- What each unit has from a given day on: a row answers for any day after `previous_day`, up to
-- `day`. A unit that has nothing from some day on has no row for it.
-- x is a metric's total, and NULL unless that is positive and usable; y is x^(1-ε), or ln x at ε = 1.
{% from "macros.sql" import powered %}
with daily as (
    select
        facts.unit_id,
        days.age,
        min(days.counts_from) as day
        {%- for metric in metrics %},
        sum({% if first_days %}case when days.counts then {{ metric.name }}_value end{% else %}{{ metric.name }}_value{% endif %}) as {{ metric.name }}_value
        {%- endfor %}

    from {{ facts }} as facts
    join {{ days }} as days on days.day = facts.day
    where facts.unit_id is not null
    {% if share %}
        and {{ share }}
    {% endif %}
    {% if only %}
        and facts.unit_id in (select unit_id from {{ only }} as wanted)
    {% endif %}
    group by facts.unit_id, days.age
),
totals as (
    select
        unit_id,
        coalesce(lead(day) over (partition by unit_id order by age), {{ eve }}) as previous_day,
        day
        {%- for metric in metrics %},
        cast(sum({{ metric.name }}_value) over onwards as double precision) as {{ metric.name }}_total
        {%- endfor %}

    from daily
    window onwards as (
        partition by unit_id order by age
        {% if first_days %}range {{ first_days - 1 }}{% else %}rows unbounded{% endif %} preceding
    )
),
checked as (
    select
        unit_id, previous_day, day
        {%- for metric in metrics %},
        {% set total %}{{ metric.name }}_total{% endset %}
        case
            when abs({{ total }}) > {{ metric.ceiling }} then 'unusable'
            when {{ total }} < {{ metric.floor }} then 'negative'
        end as {{ metric.name }}_fault,
        case when {{ total }} between {{ 1 / metric.ceiling }} and {{ metric.ceiling }}
            then {% if metric.cap %}least({{ total }}, {{ metric.cap }}){% else %}{{ total }}{% endif %} end as {{ metric.name }}_x,
        case when abs({{ total }}) <= {{ metric.ceiling }} then {{ total }} end as {{ total }}
        {%- endfor %}

    from totals
)
select
    unit_id, previous_day, day
    {%- for each in series %},
    {{ each.metric.name }}_x as {{ each.name }}_x,
    {% if history %}
    {{ each.metric.name }}_total as {{ each.name }}_total,
    {% endif %}
    {{ powered(each.metric.name ~ "_x", each.epsilon) }} as {{ each.name }}_y,
    {{ each.metric.name }}_fault as {{ each.name }}_fault
    {%- endfor %}

from checked
