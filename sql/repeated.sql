-- The units that an experiment saw more than once: under several spellings, arms or segments, or
-- both before and after its start. They are few, and a group for every entry would be costly. So
-- each experiment is a bit, and the suspects are the units whose bits add up to more than they set.
{% set bit %}1 << (experiment_no % 31){% endset %}
select experiment_no, unit_id
from {{ sightings }} as sightings
where unit_id in (
    select unit_id
    from {{ sightings }} as sightings
    group by unit_id, experiment_no - experiment_no % 31
    having sum({{ bit }}) > bit_or({{ bit }})
)
group by experiment_no, unit_id
having count(*) > 1
