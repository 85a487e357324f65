-- The analysed units of the experiments to dive into.
select audit, unit_id, stratum, arm from {{ enrolment }} as enrolment
