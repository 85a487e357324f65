-- The experiments whose log names a cluster.
select distinct experiment_no
from {{ sightings }} as sightings
where unit_id is not null and cluster_id is not null
