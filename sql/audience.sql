-- In place of the log, for campaigns that have no assignments: all of `units`, from the start.
select
    experiments.experiment,
    units.unit_id,
    variants.variant,
    cast(null as text) as segment,
    cast(null as text) as cluster_id,
    experiments.opens as assigned_at
from {{ experiments }} as experiments
join {{ variants }} as variants on variants.experiment_no = experiments.experiment_no
join {{ units }} as units on units.joined_on is null or units.joined_on < variants.closes
