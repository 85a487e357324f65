-- The receivers in the shape of dive/units.sql. Block -1 has each one's total in each arm.
-- For each block b of givers, the receivers that it gave to come twice more: as they are, in
-- block 2b, and as they would be without it, in block 2b + 1.
{% from "macros.sql" import usable %}
with totals as (
    select arms.comparison, arms.arm, everyone.receiver, -1 as block, wholes.whole as total
    from {{ everyone }} as everyone
    join (select distinct comparison, experiment_no, arm from {{ cuts }} as cuts) as arms
        on arms.experiment_no = everyone.experiment_no
    left join (
        select comparison, arm, receiver, max(whole) as whole from {{ parts }} as parts group by 1, 2, 3
    ) as wholes
        on wholes.comparison = arms.comparison and wholes.arm = arms.arm and wholes.receiver = everyone.receiver
    where everyone.receiver is not null
    union all
    select comparison, arm, receiver, 2 * block, whole from {{ parts }} as parts
    union all
    select comparison, arm, receiver, 2 * block + 1, whole - part from {{ parts }} as parts
),
earlier as (
    select experiments.experiment_no, gifts.receiver, cast(sum(gifts.amount) as double precision) as total
    from {{ gifts }} as gifts
    join {{ experiments }} as experiments on gifts.day >= experiments.history_opens and gifts.day < experiments.history_closes
    group by 1, 2
)
select
    subjects.subject,
    subjects.epsilon,
    totals.receiver as unit_id,
    0 as stratum,
    totals.arm,
    totals.block,
    {{ usable("totals.total" | safe, metric, none) }} as x,
    cast(null as double precision) as fault,
    {{ usable("earlier.total" | safe, metric, none) }} as earlier
from totals
join {{ subjects }} as subjects on subjects.subject = totals.comparison
left join earlier on earlier.experiment_no = subjects.experiment_no and earlier.receiver = totals.receiver
