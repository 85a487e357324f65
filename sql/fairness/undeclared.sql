-- The commonest names under which offers were made in these days, and that no experiment has.
select coalesce(cast(experiment as text), '') as experiment, count(*) as offers
from {{ offers }} as offers
where day >= {{ window.first }} and day < {{ window.closes }}
    and not exists (
        select 1 from {{ declared }} as declared where declared.name = cast(offers.experiment as text)
    )
group by 1
order by 2 desc, 1
limit {{ limit }}
