-- The analysed units of each experiment.
select audit, unit_id, stratum, arm, assigned_at
from {{ first_assignments }} as firsts
where not crossover
