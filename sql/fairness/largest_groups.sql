-- The commonest values of each text attribute in each experiment, all arms together.
with counted as (
    {% for column, most in attributes %}
    {% if not loop.first %}union all{% endif %}

    select experiment_no, {{ loop.index0 }} as attribute, {{ most }} as most, {{ column }} as name, count(*) as n
    from {{ units }} as units
    where {{ column }} is not null
    group by experiment_no, {{ column }}
    {% endfor %}
),
ranked as (
    select
        experiment_no, attribute, most, name,
        -- The hash settles ties alike on every engine and collation.
        row_number() over (partition by experiment_no, attribute order by n desc, md5(name)) as place,
        count(*) over (partition by experiment_no, attribute) as found
    from counted
)
select experiment_no, attribute, name, found
from ranked
where place <= most
