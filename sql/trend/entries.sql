-- The whole site, as the entries of one experiment that everyone enters on its first day.
select 0 as experiment_no, unit_id, cast({{ opens }} as date) as entry_day
from {{ site_units }} as site_units
