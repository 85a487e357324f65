-- New units by day, to show when a split went wrong.
select experiment_no, stratum, cast(assigned_at as date) as day, arm, count(*) as units
from {{ first_assignments }} as firsts
where not crossover
group by experiment_no, stratum, cast(assigned_at as date), arm
