-- Conflicts, settled by their first assignment, as further rows of the fold.
select
    firsts.unit_id,
    firsts.word,
    case
        when firsts.crossover then flags.crossover
        when firsts.moved then firsts.bits | flags.moved
        else firsts.bits
    end as bits
from {{ first_assignments }} as firsts
join {{ flags }} as flags (experiment_no, moved, crossover) on flags.experiment_no = firsts.experiment_no
