-- The totals of everyone in `units`, and apart of the other ids, over each calendar window. A row of
-- unit values serves every window that opens within its span, so each span is summed only once.
-- Where each experiment has its own cap, only equal totals are summed together.
{% from "macros.sql" import usable, fault, faults, powered %}
with totals as (
    select
        previous_day, day, site_units.unit_id is not null as listed
        {%- for each in series %},
        {% set total %}{{ each.metric.name }}_total{% endset %}
        {% if each.metric.settings.needs_rows %}
        {{ each.metric.name }}_rows as {{ each.name }}_rows,
        {% endif %}
        {% if each.metric.name in faulty %}
        {{ fault(total, each.metric) }} as {{ each.name }}_fault,
        {% endif %}
        {{ usable(total, each.metric, each.metric.cap, each.metric.name in faulty) }} as {{ each.name }}_x
        {%- endfor %}

    from {{ unit_values }} as unit_values
    left join {{ site_units }} as site_units on site_units.unit_id = unit_values.unit_id
    where previous_day < {{ openings.last }} and day >= {{ openings.first }}
),
spans as (
    select
        previous_day, day, listed
        {%- for each in series %},
        {% if each.metric.settings.needs_rows %}
        count({{ each.name }}_rows) as {{ each.name }}_present,
        {% endif %}
        {% if each.metric.own_caps %}
        {{ each.name }}_x,
        {% else %}
        sum({{ each.name }}_x) as {{ each.name }}_x,
        sum({{ powered(each.name ~ "_x", each.aversion) }}) as {{ each.name }}_y,
        {% endif %}
        {% if each.metric.name in faulty %}
{{ faults(each.name) | indent(4, first=true) }},
        {% endif %}
        count({{ each.name }}_x) as {{ each.name }}_active
        {%- endfor %}

    from totals
    group by previous_day, day, listed{% for each in series if each.metric.own_caps %}, {{ each.name }}_x{% endfor %}

)
select
    experiment_no,
    listed
    {%- for each in series %},
    {% if each.metric.settings.needs_rows %}
    sum({{ each.name }}_present) as {{ each.name }}_present,
    {% endif %}
    {% if each.metric.own_caps %}
    {% set x %}least({{ each.name }}_x, {{ each.metric.name }}_cap){% endset %}
    sum({{ each.name }}_active * {{ x }}) as {{ each.name }}_x,
    sum({{ each.name }}_active * {{ powered(x, each.aversion) }}) as {{ each.name }}_y,
    {% else %}
    sum({{ each.name }}_x) as {{ each.name }}_x,
    sum({{ each.name }}_y) as {{ each.name }}_y,
    {% endif %}
    {% if each.metric.name in faulty %}
    sum({{ each.name }}_faulty) as {{ each.name }}_faulty,
    sum({{ each.name }}_negative) as {{ each.name }}_negative,
    sum({{ each.name }}_owed) as {{ each.name }}_owed,
    {% endif %}
    sum({{ each.name }}_active) as {{ each.name }}_active
    {%- endfor %}

from spans
join {{ experiments }} as experiments on spans.previous_day < experiments.opens and spans.day >= experiments.opens
group by experiment_no, listed
