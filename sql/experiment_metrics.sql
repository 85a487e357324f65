-- Everything is read as text, so that one experiment's bad value cannot fail the statement.
select distinct
    cast(experiment as text) as experiment,
    cast(metric as text) as metric,
    cast(role as text) as role
from {{ rows }} as experiment_metrics
