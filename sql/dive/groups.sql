-- The power sums of each arm by earlier activity (breakdown 0) and by each attribute.
-- Units are summed once, into cells of all breakdowns together. A breakdown by numbers comes back
-- as a histogram; one by text keeps its largest labels, and pools the others as `rare`.
{% from "macros.sql" import power_sums %}
{% from "dive/macros.sql" import rounded_down %}
{% set sums = ["x", "y", "xx", "yy", "xy"] %}
with cells as (
    select
        subject, stratum, arm, earlier,
        {% for attribute in attributes %}{{ attribute.column }}, {% endfor %}count(*) as n,
{{ power_sums("x", "y", 0) }}
    from (
        select
            subject, stratum, arm, x,
            case when epsilon = 1 then ln(x) else power(x, 1 - epsilon) end as y,
            {% for attribute in attributes %}{{ attribute.column }}, {% endfor %}

            {{ rounded_down("earlier", 2) }} as earlier
        from {{ units }} as units
        {% if attributes %}
        left join {{ unit_attributes }} as attributes on attributes.unit_id = units.unit_id
        {% endif %}
    ) as units
    group by subject, stratum, arm, earlier{% for attribute in attributes %}, {{ attribute.column }}{% endfor %}

),
levels as (
    {% for attribute in [none] + attributes %}
    {% set column = attribute.column if attribute else "earlier" %}
    {% set numeric = attribute.numeric if attribute else true %}
    {% if not loop.first %}union all{% endif %}

    select
        subject, {{ loop.index0 }} as breakdown, stratum, arm,
        {{ max_labels[loop.index0 - 1] if attribute else 0 }} as max_labels,
        {% if numeric %}
        cast(null as text) as label, {{ column }} as amount,
        {% else %}
        {{ column }} as label, cast(null as double precision) as amount,
        {% endif %}
        sum(n) as n, sum(active_0) as active{% for name in sums %}, sum({{ name }}_0) as {{ name }}{% endfor %}

    from cells
    group by subject, stratum, arm, {{ column }}
    {% endfor %}
),
labels as (
    -- Labels of equal size share the last of their places, so no collation decides between them.
    select
        subject, breakdown, label,
        count(*) over (partition by subject, breakdown order by sum(n) desc) as place,
        min(max_labels) as max_labels
    from levels
    where label is not null
    group by subject, breakdown, label
    having sum(n) >= {{ min_units }}
)
select
    levels.subject, levels.breakdown, stratum, arm, labels.label, amount,
    levels.label is not null and labels.label is null as rare,
    cast(sum(n) as bigint) as n, cast(sum(active) as bigint) as active
    {%- for name in sums %}, coalesce(sum({{ name }}), 0) as {{ name }}{% endfor %}

from levels
left join labels
    on labels.subject = levels.subject and labels.breakdown = levels.breakdown
    and labels.label = levels.label and labels.place <= labels.max_labels
group by 1, 2, 3, 4, 5, 6, 7
