-- Percentiles of the non-zero totals of each experiment's analysed units, all arms together.
select
    fields.experiment_no
    {%- for column in view.columns %},
    percentile_cont({{ column.metric.cap_percentile / 100 }}) within group (order by x_0_{{ loop.index0 }}) as cap_{{ loop.index0 }}
    {%- endfor %}

from {{ members }} as members
join {{ fields }} as fields (experiment_no, word, slot, rails)
    on fields.word = members.word
    and (members.bits & fields.slot) <> 0
    and (members.bits & (members.bits >> 1) & fields.rails) = 0
join {{ unit_values }} as unit_values on unit_values.unit_id = members.unit_id
group by fields.experiment_no
