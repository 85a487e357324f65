-- Everything is read as text, so that one experiment's bad value cannot fail the statement.
select distinct
    cast(experiment as text) as experiment,
    cast(owner as text) as owner,
    cast(start_date as text) as start_date,
    cast(end_date as text) as end_date,
    cast(control as text) as control,
    cast(traffic as text) as traffic,
    cast(assigned_from as text) as assigned_from,
    cast(weights_confirmed as text) as weights_confirmed,
    cast(unit_type as text) as unit_type,
    cast(description as text) as description
from {{ rows }} as experiments
