-- Confusion counts, sums and histograms for each stratum, arm and group of each attribute.
-- `block` is 0 unless clusters were randomised.
-- Only a crossing of attributes uses `group_2` and `group_3`.
-- `outcome` is 0 for a true negative, 1 a false positive, 2 a false negative and 3 a true positive.
-- Bin -1 counts unusable values and bin -2 absent ones. A bin is split further into octaves,
-- by powers of two, so that the tests see how long its tail is.
{% set cell %}experiment_no, stratum, arm, block, attribute, group_1, group_2, group_3{% endset %}
{% set bins %}{% if labelled %}, outcome{% endif %}{% for measure in measures %}, {{ measure }}_bin, {{ measure }}_octave{% endfor %}{% endset %}
with binned as (
    select
        experiment_no, stratum, arm, block{% for column in columns %}, {{ column }}_group{% endfor %}
        {%- if labelled %}, outcome{% endif %}
        {%- for measure in measures %},
        {% if measure == "amount" %}
        case when decision = 1 then rounded_amount_group end as amount_bin,
        {% else %}
        rounded_{{ measure }}_group as {{ measure }}_bin,
        {% endif %}
        case when rounded_{{ measure }} > 0 then floor(ln(rounded_{{ measure }}) * 1.442695 + 0.41) else -999 end as {{ measure }}_octave,
        case when rounded_{{ measure }} > 0 then {{ measure }} else 0 end as {{ measure }}
        {%- endfor %}

    from {{ grouped_units }} as units
),
counted as (
    {% for groups in attributes %}
    select
        experiment_no, stratum, arm, block, {{ loop.index0 }} as attribute,
        {{ groups[0] }} as group_1, {{ groups[1] | default(0) }} as group_2, {{ groups[2] | default(0) }} as group_3{{ bins }},
        count(*) as n{% for measure in measures %}, sum({{ measure }}) as {{ measure }}_sum, sum({{ measure }} * {{ measure }}) as {{ measure }}_squares{% endfor %}

    from binned
    group by experiment_no, stratum, arm, block{% for group in groups %}, {{ group }}{% endfor %}{{ bins }}
    {% if not loop.last %}
    union all
    {% endif %}
    {% endfor %}
)
select {{ cell }}, 'units' as measure, 0 as bin, 0 as octave, sum(n) as n, 0 as x, 0 as xx
from counted
group by {{ cell }}
{% if labelled %}
union all
select
    {{ cell }},
    case when outcome >= 2 then 'positives' when outcome >= 0 then 'negatives' else 'labels' end as measure,
    case when outcome >= 2 then outcome - 2 else outcome end as bin,
    0 as octave,
    sum(n) as n,
    sum(case when outcome in (1, 3) then n else 0 end) as x,
    sum(case when outcome in (1, 3) then n else 0 end) as xx
from counted
group by {{ cell }}, outcome
{% endif %}
{% for measure in measures %}
union all
select
    {{ cell }},
    '{{ measure }}' as measure, {{ measure }}_bin as bin, {{ measure }}_octave as octave,
    sum(n) as n, sum({{ measure }}_sum) as x, sum({{ measure }}_squares) as xx
from counted
where {{ measure }}_bin is not null
group by {{ cell }}, {{ measure }}_bin, {{ measure }}_octave
{% endfor %}
