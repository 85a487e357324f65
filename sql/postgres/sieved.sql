-- The rows of a source that belong to the units in sieve.sql, and a few more.
-- Appending to the bitmap unpacks it once, and not for each row.
select * from {{ rows }} as source
where (
    (select words || 0::bigint from {{ sieve }})[1 + ((hashint8(unit_id) >> 6) & {{ size - 1 }})]
    >> (hashint8(unit_id) & 63)
) & 1 = 1
