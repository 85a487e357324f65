-- What each run rolled out, if anything. As in experiments.sql, everything is read as text.
select distinct
    cast(experiment as text) as experiment,
    cast(start_date as text) as start_date,
    cast(end_date as text) as end_date,
    cast(control as text) as control,
    cast(shipped as text) as shipped
from {{ rows }} as experiments
