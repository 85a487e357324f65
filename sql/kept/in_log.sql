-- The number and the checksum of each experiment's rows that had settled by the last night.
select cast(experiment as text) as experiment, count(*) as settled, sum({{ row_hash }}) % {{ modulus }} as checksum
from {{ assignments }} as log
where assigned_at < {{ until }}
    and not exists (select 1 from {{ not_due }} as not_due where not_due.experiment = cast(log.experiment as text))
group by 1
