-- entries.sql again. A unit of a cluster takes the cluster's stratum and arm, and shares its fate.
select
    entries.experiment_no,
    entries.unit_id,
    coalesce(clusters.stratum, entries.stratum) as stratum,
    coalesce(clusters.arm, entries.arm) as arm,
    entries.entry_day,
    -- A unit's history ends before the treatment can have reached it through its cluster.
    coalesce(clusters.assigned_day, entries.assigned_day) as assigned_day,
    entries.crossover or coalesce(clusters.crossover, members.unit_id is not null) as crossover,
    entries.moved or entries.arm <> coalesce(clusters.arm, entries.arm) as moved,
    entries.overridden,
    clusters.block,
    entries.stratum as logged_stratum
from {{ entries }} as entries
left join {{ members }} as members
    on members.experiment_no = entries.experiment_no and members.unit_id = entries.unit_id
left join {{ clusters }} as clusters
    on clusters.experiment_no = entries.experiment_no and clusters.unit_id = members.cluster_key
