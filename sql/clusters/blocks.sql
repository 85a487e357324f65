-- The entries of the clusters that have an analysed unit or are crossovers, each with its block.
-- Up to so many in an arm, each cluster is a block; any more are dealt into the same blocks.
select
    clusters.*,
    cast(row_number() over (
        partition by clusters.experiment_no, arm, crossover order by stratum, md5(unit_id)
    ) % {{ blocks }} as integer) as block
from {{ clusters }} as clusters
left join (
    select distinct experiment_no, members.cluster_key
    from {{ members }} as members
    join {{ entries }} as entries using (experiment_no, unit_id)
    where not entries.crossover and experiment_no in ({{ experiment_nos | join(", ") | safe }})
) as analysed on analysed.experiment_no = clusters.experiment_no and analysed.cluster_key = clusters.unit_id
where clusters.crossover or analysed.cluster_key is not null
