select count(*) as listed, count(case when listings > 1 then 1 end) as repeated
from {{ site_units }} as site_units
