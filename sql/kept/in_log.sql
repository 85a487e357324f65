-- The number and the checksum of each experiment's rows that had settled by the last night.
select cast(experiment as text) as experiment, count(*) as settled, sum({{ row_hash }}) % {{ modulus }} as checksum
from {{ assignments }} as log
where assigned_at < {{ until }}
group by 1
