select distinct variant as experiment
from {{ sightings }} as sightings
where experiment_no is null
