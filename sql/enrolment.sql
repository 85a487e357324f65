-- The analysed units of each experiment, read from the fold.
select fields.audit, members.unit_id, places.stratum, places.arm
from {{ members }} as members
join {{ fields }} as fields on fields.word = members.word and (members.bits & fields.mask) <> 0
join {{ places }} as places
    on places.audit = fields.audit and places.bits = (members.bits & fields.mask)
