-- Every column that this role may read, from the catalogue alone. Names are quoted as SQL needs.
select
    cast(cast(c.oid as regclass) as text) as relation,
    c.relname as table_name,
    greatest(c.reltuples, 0) as rows,
    a.attname as name,
    quote_ident(a.attname) as quoted,
    case when t.typcategory = 'D' then format_type(t.oid, null) else cast(t.typcategory as text) end as kind,
    s.n_distinct,
    exists (
        select from pg_index as i
        where i.indrelid = c.oid and i.indisunique and i.indnkeyatts = 1 and i.indkey[0] = a.attnum
    ) as is_unique
from pg_class as c
join pg_namespace as n on n.oid = c.relnamespace
join pg_attribute as a on a.attrelid = c.oid and a.attnum > 0 and not a.attisdropped
join pg_type as t on t.oid = a.atttypid
left join pg_stats as s
    on (s.schemaname, s.tablename, s.attname, s.inherited)
        = (n.nspname, c.relname, a.attname, c.relkind = 'p')
where c.relkind in ('r', 'p', 'v', 'm', 'f') and not c.relispartition
    and n.nspname !~ '^(pg_|information_schema$)'
    and has_schema_privilege(n.oid, 'usage') and has_column_privilege(c.oid, a.attnum, 'select')
    -- The results of any ineq project
    and not exists (select from pg_class where relnamespace = n.oid and relname = 'ineq_version')
order by n.nspname, c.relname, a.attnum
