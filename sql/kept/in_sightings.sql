-- The same of the rows behind the kept sightings. Sightings that a crash has emptied match nothing.
select experiment_no, sum(settled) as settled, sum(checksum) % {{ modulus }} as checksum
from {{ sightings }} as sightings
where settled > 0
group by experiment_no
