-- Of units.sql, each receiver once.
select * from {{ units }} as units where block = -1 and arm = 0
