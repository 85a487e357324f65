-- The commonest names under which offers were made in these days, and that no experiment has.
-- A name that few units have may be any stray value, so those are counted together, under NULL.
select case when units >= {{ fewest }} then experiment end as experiment, cast(sum(offers) as bigint) as offers
from (
    select coalesce(cast(experiment as text), '') as experiment, count(*) as offers, count(distinct unit_id) as units
    from {{ offers }} as offers
    where day >= {{ window.first }} and day < {{ window.closes }}
        and not exists (
            select 1 from {{ declared }} as declared where declared.name = cast(offers.experiment as text)
        )
    group by 1
) as names
group by 1
order by 2 desc, 1
limit {{ limit }}
