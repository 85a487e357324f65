-- How many units entered each arm on each day. Crossovers have the stratum and the arm -1.
select
    experiment_no,
    case when crossover then -1 else stratum end as stratum,
    case when crossover then -1 else arm end as arm,
    entry_day,
    count(*) as n,
    count(case when moved and not crossover then 1 end) as moved,
    count(case when overridden then 1 end) as overridden,
    min(assigned_day) as assigned_day
from {{ entries }} as entries
group by 1, 2, 3, 4
