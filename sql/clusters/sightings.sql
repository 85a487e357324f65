-- The clusters' sightings, in the shape of the units', so that entries.sql places both alike.
select
    experiment_no,
    coalesce('cluster ' || sightings.cluster_id, members.cluster_key) as unit_id,
    variant, segment, phase, early,
    min(first_at) as first_at
from {{ sightings }} as sightings
join {{ members }} as members using (experiment_no, unit_id)
where experiment_no in ({{ experiment_nos | join(", ") | safe }})
group by 1, 2, 3, 4, 5, 6
