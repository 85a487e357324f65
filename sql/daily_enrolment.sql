-- New units by day, to show when a split went wrong.
select audit, stratum, cast(assigned_at as date) as day, arm, count(*) as units
from {{ first_assignments }} as firsts
where not crossover
group by audit, stratum, cast(assigned_at as date), arm
