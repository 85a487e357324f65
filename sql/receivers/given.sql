-- What each analysed unit gave to each receiver, from the day on which it begins to count.
{% from "macros.sql" import lot %}
select experiment_no, stratum, arm, receiver, total, {{ lot("digest") }} as lot
from (
    select
        entries.experiment_no, entries.stratum, entries.arm, gifts.receiver,
        md5('giver:' || cast(entries.unit_id as text)) as digest,
        cast(sum(gifts.amount) as double precision) as total
    from {{ gifts }} as gifts
    join {{ entries }} as entries on entries.unit_id = gifts.unit_id
    join {{ experiments }} as experiments on experiments.experiment_no = entries.experiment_no
    where gifts.day >= case when experiments.from_entry then entries.entry_day else experiments.opens end
        and gifts.day < experiments.closes
    group by entries.experiment_no, entries.stratum, entries.arm, entries.unit_id, gifts.receiver
) as given
where abs(total) <= {{ metric.ceiling }}
