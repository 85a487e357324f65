-- Everything is read as text, so that one experiment's bad value cannot fail the statement.
select distinct
    cast(experiment as text) as experiment,
    cast(variant as text) as variant,
    cast(weight as text) as weight,
    cast(segment as text) as segment,
    cast(valid_from as text) as valid_from
from {{ rows }} as variants
