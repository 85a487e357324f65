-- What each entry's unit had before its experiment. A total is NULL unless positive and usable.
select
    entries.experiment_no,
    entries.unit_id
    {%- for metric in metrics %},
    {% set total %}cast(sum({{ metric.name }}_value) as double precision){% endset %}
    case when {{ total }} between {{ 1 / metric.ceiling }} and {{ metric.ceiling }}
        then {{ total }} end as {{ metric.name }}_x
    {%- endfor %}

from {{ facts }} as facts
join {{ entries }} as entries on entries.unit_id = facts.unit_id
join {{ periods }} as periods on periods.experiment_no = entries.experiment_no
where facts.day between periods.first_day and periods.last_day
group by entries.experiment_no, entries.unit_id
