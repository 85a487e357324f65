select
    experiment_no,
    count(receiver) as receivers,
    sum(case when receiver is null then abs(total) else 0 end) / greatest(sum(abs(total)), 1e-300) as unnamed
from {{ everyone }} as everyone
group by experiment_no
