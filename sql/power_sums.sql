-- The power sums of each experiment's arms, in one view of unit_values.sql.
-- Units are first grouped by their bits in a pack of experiments, so that a unit's values are
-- added once for each pack. The few thousand cells are then added up for each experiment.
{% from "macros.sql" import power_sums, powered %}
with enrolled as (
    select
        members.word, members.bits, listed_{{ v }}, faults_{{ v }}
        {%- for _ in view.columns %}, x_{{ v }}_{{ loop.index0 }}{% endfor %}
        {%- for position, epsilon in view.series %},
        {{ powered("x_%d_%d" % (v, position), epsilon) }} as y_{{ v }}_{{ loop.index0 }}
        {%- endfor %}

    from {{ members }} as members
    left join {{ unit_values }} as unit_values on unit_values.unit_id = members.unit_id
    where
        {% for word, mask in words %}
        {% if not loop.first %}or {% endif %}members.word = {{ word }} and (members.bits & {{ mask }}) <> 0
        {% endfor %}
    {% if dialect == "postgres" %}
    offset 0  -- keeps the planner from looking a unit up again for each pack
    {% endif %}
),
cells as (
    select
        packs.pack,
        enrolled.bits & packs.mask as cell,
        coalesce(listed_{{ v }}, 0) > 0 as listed,
        coalesce(faults_{{ v }}, 0) as faults,
        count(*) as n
        {%- for position, _ in view.series %},
{{ power_sums("x_%d_%d" % (v, position), "y_%d_%d" % (v, loop.index0), loop.index0) }}
        {%- endfor %}

    from enrolled
    join {{ packs }} as packs (pack, word, mask)
        on packs.word = enrolled.word and (enrolled.bits & packs.mask) <> 0
    group by 1, 2, 3, 4
)
select
    fields.audit, cells.cell & fields.mask as bits, listed, faults, cast(sum(n) as bigint) as n
    {%- for _ in view.series %},
    {% set s = loop.index0 %}
    cast(sum(active_{{ s }}) as double precision) as active_{{ s }},
    sum(x_{{ s }}) as x_{{ s }}, sum(y_{{ s }}) as y_{{ s }}, sum(xx_{{ s }}) as xx_{{ s }}, sum(yy_{{ s }}) as yy_{{ s }}, sum(xy_{{ s }}) as xy_{{ s }}
    {%- endfor %}

from cells
join {{ fields }} as fields (audit, pack, mask)
    on fields.pack = cells.pack and (cells.cell & fields.mask) <> 0
group by 1, 2, 3, 4
