-- The totals of everyone in `units` over each experiment's calendar window. A row of unit values
-- serves every window that opens within its span, so each span is summed only once.
-- Where each experiment has its own cap, only equal totals are summed together.
with spans as (
    select
        previous_day, day
        {%- for each in series %},
        {% if each.metric.own_caps %}
        {{ each.name }}_x as {{ each.name }}_each,
        {% endif %}
        count({{ each.name }}_x) as {{ each.name }}_active,
        sum({{ each.name }}_x) as {{ each.name }}_x,
        sum({{ each.name }}_y) as {{ each.name }}_y,
        count({{ each.name }}_fault) as {{ each.name }}_faulty
        {%- endfor %}

    from {{ unit_values }} as unit_values
    join {{ site_units }} as site_units on site_units.unit_id = unit_values.unit_id
    where day >= {{ first_start }}
    group by previous_day, day{% for each in series if each.metric.own_caps %}, unit_values.{{ each.name }}_x{% endfor %}

)
select
    experiment_no
    {%- for each in series %},
    sum({{ each.name }}_active) as {{ each.name }}_active,
    {% for part in ["x", "y"] %}
    {% if each.metric.own_caps %}
    sum(case when {{ each.name }}_each > {{ each.name }}_capx then {{ each.name }}_cap{{ part }} * {{ each.name }}_active else {{ each.name }}_{{ part }} end) as {{ each.name }}_{{ part }},
    {% else %}
    sum({{ each.name }}_{{ part }}) as {{ each.name }}_{{ part }},
    {% endif %}
    {% endfor %}
    sum({{ each.name }}_faulty) as {{ each.name }}_faulty
    {%- endfor %}

from spans
join {{ experiments }} as experiments on spans.previous_day < experiments.opens and spans.day >= experiments.opens
group by experiment_no
