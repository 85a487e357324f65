-- The power sums of each experiment's arms, in one view of unit_values.sql.
-- Units are first grouped by their bits in a pack of experiments, so that a unit's values are
-- added once for each pack. The few thousand cells are then added up for each experiment.
-- A row of `packs` holds one pack, or several that most of the same units are in.
{% from "macros.sql" import power_sums, powered %}
{% set one_word = words | length == 1 %}
with enrolled as (
    select
        members.word, members.bits,
        -- The faults, and in the last bit whether `units` lists it: one key hashes faster than two.
        coalesce(faults_{{ v }} * 2 + case when listed_{{ v }} > 0 then 1 else 0 end, 0) as state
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
packed as (
    select enrolled.*{% for p in range(packs_per_row) %}, enrolled.bits & mask_{{ p }} as cell_{{ p }}{% endfor %}

    from enrolled
    join {{ packs }} as packs (word, mask{% for p in range(packs_per_row) %}, mask_{{ p }}{% endfor %})
        on packs.word = enrolled.word and (enrolled.bits & packs.mask) <> 0
),
cells as (
    select
        {% if one_word %}{{ words[0][0] }} as {% endif %}word, state,
        coalesce({% for p in range(packs_per_row) %}cell_{{ p }}, {% endfor %}0) as cell,
        count(*) as n
        {%- for position, _ in view.series %},
{{ power_sums("x_%d_%d" % (v, position), "y_%d_%d" % (v, loop.index0), loop.index0) }}
        {%- endfor %}

    from packed
    group by grouping sets (
        {% for p in range(packs_per_row) %}
        ({% if not one_word %}word, {% endif %}state, cell_{{ p }}){% if not loop.last %},{% endif %}

        {% endfor %}
    )
)
select
    fields.experiment_no, cells.cell & fields.mask as bits,
    (state & 1) = 1 as listed, state >> 1 as faults, cast(sum(n) as bigint) as n
    {%- for _ in view.series %},
    {% set s = loop.index0 %}
    cast(sum(active_{{ s }}) as double precision) as active_{{ s }},
    sum(x_{{ s }}) as x_{{ s }}, sum(y_{{ s }}) as y_{{ s }}, sum(xx_{{ s }}) as xx_{{ s }}, sum(yy_{{ s }}) as yy_{{ s }}, sum(xy_{{ s }}) as xy_{{ s }}
    {%- endfor %}

from cells
join {{ fields }} as fields (experiment_no, word, mask)
    on fields.word = cells.word and (cells.cell & fields.mask) <> 0
group by 1, 2, 3, 4
