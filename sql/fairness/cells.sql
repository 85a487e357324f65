-- Confusion counts, sums and histograms for each stratum, arm and group of each attribute.
-- A group's code is 0 for missing, 1 for the merged rest, and from 2 on a value or a band.
-- Bin -1 counts unusable values and bin -2 absent ones. A bin is split further by powers of two,
-- so that the tests see how long its tail is.
{% from "fairness/macros.sql" import usable, bin_key %}
{% macro bin_of(scale, edges) -%}
case{% for k in range(edges.count, 0, -1) %} when {{ scale.column }}_key >= edge_{{ scale.column }}_{{ k }} then {{ k }}{% endfor %} when {{ scale.column }}_key is not null then 0 end
{%- endmacro %}
{% set measured = scales | selectattr("measure") | map(attribute="column") | list %}
with keyed as (
    select units.*
        {%- for scale in scales %},
        case when {{ usable(scale) }} then {{ bin_key(scale) }} end as {{ scale.column }}_key
        {%- endfor %}

    from {{ units }} as units
),
coded as (
    select
        keyed.experiment_no, stratum, arm
        {%- for column in names %},
        case when {{ column }} is null then 0 else coalesce(names_{{ column }}.code, 1) end as {{ column }}
        {%- endfor %}
        {%- if labelled %},
        case
            when label is null or decision is null then -2
            when label in (0, 1) and decision in (0, 1) then cast(2 * label + decision as integer)
            else -1
        end as outcome
        {%- endif %}
        {%- for scale in scales %},
        {% set x = scale.column %}
        {% if scale.measure %}
        coalesce(
            {{ bin_of(scale, edges[x]) }},
            case {% if x == "amount" %}when decision is null or decision <> 1 then null {% endif %}when {{ x }} is null then -2 else -1 end
        ) as {{ x }}_bin,
        case when {{ x }}_key > 0 then floor(ln({{ x }}_key) * 1.442695 + 0.41) else -999 end as {{ x }}_octave,
        case when {{ x }}_key > 0 then {{ x }} else 0 end as {{ x }}
        {%- else %}
        coalesce({{ bin_of(scale, edges[x]) }} + 2, 0) as {{ x }}
        {%- endif %}
        {%- endfor %}

    from keyed
    {% for column, table in names.items() %}
    left join {{ table }} as names_{{ column }} on names_{{ column }}.experiment_no = keyed.experiment_no and names_{{ column }}.name = keyed.{{ column }}
    {% endfor %}
    {% for column, each in edges.items() if each.count %}
    left join {{ each.table }} as edges_{{ column }} on edges_{{ column }}.experiment_no = keyed.experiment_no
    {% endfor %}
),
{% set cell %}experiment_no, stratum, arm, attribute, code{% endset %}
{% set kinds %}{% if labelled %}, outcome{% endif %}{% for x in measured %}, {{ x }}_bin, {{ x }}_octave{% endfor %}{% endset %}
joint as (
    {% for parts in attributes %}
    {% if not loop.first %}union all{% endif %}

    {% set code %}{% for column in parts %}{{ column }} * {{ base ** loop.index0 }}{% if not loop.last %} + {% endif %}{% endfor %}{% endset %}
    select experiment_no, stratum, arm, {{ loop.index0 }} as attribute, {{ code }} as code{{ kinds }}, count(*) as n
        {%- for x in measured %}, sum({{ x }}) as {{ x }}_sum, sum({{ x }} * {{ x }}) as {{ x }}_squares{% endfor %}

    from coded
    group by experiment_no, stratum, arm, {{ parts | join(", ") | safe }}{{ kinds }}
    {% endfor %}
)
select {{ cell }}, 'units' as measure, 0 as bin, 0 as octave, sum(n) as n, 0 as x, 0 as xx
from joint
group by {{ cell }}
{% if labelled %}
union all
select
    {{ cell }},
    case when outcome >= 2 then 'positives' when outcome >= 0 then 'negatives' else 'labels' end,
    case when outcome >= 2 then outcome - 2 else outcome end,
    0,
    sum(n),
    sum(case when outcome in (1, 3) then n else 0 end),
    sum(case when outcome in (1, 3) then n else 0 end)
from joint
group by {{ cell }}, outcome
{% endif %}
{% for x in measured %}
union all
select {{ cell }}, '{{ x }}', {{ x }}_bin, {{ x }}_octave, sum(n), sum({{ x }}_sum), sum({{ x }}_squares)
from joint
where {{ x }}_bin is not null
group by {{ cell }}, {{ x }}_bin, {{ x }}_octave
{% endfor %}
