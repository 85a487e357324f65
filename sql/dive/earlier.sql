-- The units' earlier activity in narrow slices of equal relative width, which takes no sort.
select subject, min(earlier) as low, max(earlier) as high, count(*) as units
from {{ units }} as units
where earlier > 0
group by subject, floor(ln(earlier) * {{ bins_per_e }})
