-- The analysed units of each experiment, read from the fold.
select fields.experiment_no, members.unit_id, places.stratum, places.arm
from {{ members }} as members
join {{ fields }} as fields on fields.word = members.word and (members.bits & fields.mask) <> 0
join {{ places }} as places
    on places.experiment_no = fields.experiment_no and places.bits = (members.bits & fields.mask)
