-- The analysed units of some experiments.
select experiment_no, unit_id, stratum, arm, entry_day, assigned_day{% if clustered %}, block{% endif %}

from {{ entries }} as entries
where not crossover and experiment_no in ({{ experiment_nos | join(", ") | safe }})
