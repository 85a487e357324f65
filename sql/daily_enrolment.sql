-- New units by day, to show when a split went wrong.
select audit, stratum, cast(assigned_at as date) as day, arm, count(*) as units
from {{ enrolment }} as enrolment
group by audit, stratum, cast(assigned_at as date), arm
