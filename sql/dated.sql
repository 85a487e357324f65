select 1 as dated
from {{ rows }} as source
where day >= {{ window.first }} and day < {{ window.closes }}
