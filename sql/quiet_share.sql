-- Of a few units' entries, the share that is `quiet`: with nothing between the start and the entry.
with sampled as (select unit_id from {{ entries }} as entries limit {{ sample }})
select avg(case when from_entry and day < entry_day then 0.0 else 1.0 end) as quiet
from {{ entries }} as entries
join {{ experiments }} as experiments on experiments.experiment_no = entries.experiment_no
left join (
    select unit_id, previous_day, day from {{ unit_values }} as unit_values
    where unit_id in (select unit_id from sampled)
) as unit_values on unit_values.unit_id = entries.unit_id and previous_day < opens and day >= opens
where entries.unit_id in (select unit_id from sampled)
