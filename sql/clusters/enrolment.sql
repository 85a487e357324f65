-- How many analysed units entered each block on each day, and in which stratum they were logged.
select experiment_no, stratum, arm, block, logged_stratum, entry_day, count(*) as n
from {{ entries }} as entries
where block is not null and not crossover
group by 1, 2, 3, 4, 5, 6
