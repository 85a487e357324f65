-- Units whose assignments disagree in an experiment where their order matters.
select fields.experiment_no, members.unit_id
from {{ members }} as members
join {{ fields }} as fields (experiment_no, word, rails)
    on fields.word = members.word and (members.bits & (members.bits >> 1) & fields.rails) <> 0
