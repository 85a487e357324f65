select distinct cast(experiment as text) as experiment
from {{ rows }} as source
where experiment is not null
