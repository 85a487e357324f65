-- What each analysed unit gave to each receiver, from the day on which it begins to count.
{% from "macros.sql" import lot %}
with givers as (
    -- Grouped, so that each lot is drawn once and not for every row that it is joined to.
    select
        unit_id,
{{ lot("digest") | indent(4, first=true) }}        as lot
    from (
        select unit_id, md5('giver:' || cast(unit_id as text)) as digest
        from {{ entries }} as entries
        group by unit_id
    ) as digests
    group by unit_id, digest
)
select experiment_no, stratum, arm, receiver, total, lot
from (
    select
        entries.experiment_no, entries.stratum, entries.arm, gifts.receiver, givers.lot,
        cast(sum(gifts.amount) as double precision) as total
    from {{ gifts }} as gifts
    join givers on givers.unit_id = gifts.unit_id
    join {{ entries }} as entries on entries.unit_id = gifts.unit_id
    join {{ experiments }} as experiments on experiments.experiment_no = entries.experiment_no
    where gifts.day >= case when experiments.from_entry then entries.entry_day else experiments.opens end
        and gifts.day < experiments.closes
    group by entries.experiment_no, entries.stratum, entries.arm, entries.unit_id, givers.lot, gifts.receiver
) as given
where abs(total) <= {{ metric.ceiling }}
