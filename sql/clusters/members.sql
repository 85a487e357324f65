-- Each unit of an experiment with clusters, and the first cluster that it was logged in.
-- A unit that has none is a cluster of its own.
select experiment_no, unit_id, coalesce('cluster ' || cluster_id, 'unit ' || cast(unit_id as text)) as cluster_key
from (
    select
        experiment_no, unit_id, cluster_id,
        row_number() over (
            partition by experiment_no, unit_id order by cluster_id is null, early, first_at, md5(cluster_id)
        ) as place
    from {{ sightings }} as sightings
    where unit_id is not null and experiment_no in ({{ experiment_nos | join(", ") | safe }})
) as ordered
where place = 1
