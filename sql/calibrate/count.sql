select count(*) as units from {{ population }} as population
