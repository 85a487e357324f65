-- The rows of a source that belong to the given units.
select * from {{ rows }} as source
where unit_id in (select unit_id from {{ units }} as wanted)
