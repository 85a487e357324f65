-- What each unit has from a given day on: a row answers for any day after `previous_day`, up to
-- `day`. A unit that has nothing from some day on has no row for it.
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
)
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
