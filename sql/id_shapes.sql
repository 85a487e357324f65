-- What the ids look like, of each experiment's entries or of a sample of a source's rows.
-- A double from 2^53 on has lost its last digits.
with ids as (
    {% if sample %}
    select distinct -1 as experiment_no, unit_id
    from (
        select unit_id from {{ rows }} as source
        where unit_id is not null{% if window %} and day >= {{ window.first }} and day < {{ window.closes }}{% endif %}

        limit {{ sample }}
    ) as sampled
    {% else %}
    select experiment_no, unit_id from {{ rows }} as entries
    {% endif %}
)
select experiment_no, shape, count(*) as ids, min(length(id)) as shortest
from (
    select
        experiment_no,
        id,
        case
            {% if floats %}
            when abs(cast(id as double precision)) >= 9007199254740992 then 'rounded'
            {% endif %}
            when id like '________-____-____-____-____________' then 'uuid'
            when id like '%@%' then 'address'
            when id ~ '^0[0-9]+$' then 'padded'
            when id ~ '^-?[0-9]+$' then 'number'
            else 'text'
        end as shape
    from (select experiment_no, {{ as_text }} as id from ids) as texts
) as shaped
group by experiment_no, shape
