-- Each arm's totals in narrow bins of equal relative width, which takes no sort.
-- Totals of zero have a bin of their own.
select
    subject, stratum, arm, block,
    count(*) as n,
    count(*) filter (where fault > 0) as invalid,
    count(*) filter (where fault < 0) as negative,
    coalesce(sum(case when fault < 0 then -fault end), 0) as owed,
    coalesce(sum(x), 0) as x,
    coalesce(sum(x * x), 0) as xx,
    coalesce(min(x), 0) as low,
    coalesce(max(x), 0) as high
from {{ units }} as units
group by subject, stratum, arm, block, floor(ln(x) * {{ bins_per_e }})
