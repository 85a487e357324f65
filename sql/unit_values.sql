-- One row for each unit that is active or listed in `units`. For each view (a window, with
-- metrics and caps) it holds every metric's total x, NULL unless positive and valid, and two
-- fault bits for each metric: negative, and not a usable number.
{# DuckDB copies all of a row for each FILTER, so there a CASE stands in for it. #}
{% macro aggregated(function, value, condition) %}
{% if not condition %}{{ function }}({{ value }})
{%- elif dialect == "duckdb" %}{{ function }}(case when {{ condition }} then {{ value }} end)
{%- else %}{{ function }}({{ value }}) filter (where {{ condition }}){% endif %}
{% endmacro %}
{% macro within(view) %}
{% if view.opens > opens %}day >= {{ view.opens }}{% if view.closes < closes %} and {% endif %}{% endif %}
{% if view.closes < closes %}day < {{ view.closes }}{% endif %}
{% endmacro %}
{% macro joined_by(view) %}
{% if view.closes < closes %}day is null or day < {{ view.closes }}{% endif %}
{% endmacro %}
{# DuckDB builds a hash table for each branch of a union, and Postgres one more for a join. #}
{% set joined = dialect == "duckdb" and facts %}
with listings as (
    select unit_id, {% if views | length > 1 %}cast(joined_on as date) as day, {% endif %}1 as listed
        {%- for column in columns %}, cast(null as {{ column.type }}) as {{ column.name }}{% endfor %}

    {% if sources.units %}
    from {{ sources.units }} as units
    where joined_on is null or joined_on < {{ closes }}
    {% else %}
    from (select unit_id, assigned_at as joined_on from {{ sources.assignments }} as ids) as nobody
    where false
    {% endif %}
),
facts as (
    {% for source in facts %}
    {% if not loop.first %}union all{% endif %}

    select unit_id, {% if views | length > 1 %}cast(day as date) as day, {% endif %}cast(null as integer) as listed
        {%- for column in columns %},
        {% if column not in source.columns %}cast(null as {{ column.type }})
        {%- elif column.exact %}{{ column.name }}
        {%- else %}cast({{ column.name }} as double precision){% endif %} as {{ column.name }}
        {%- endfor %}

    from {{ source.rows }} as source
    where day >= {{ opens }} and day < {{ closes }}
        {% if source.columns | length == 1 %}and {{ source.columns[0].name }} <> 0{% endif %}

    {% endfor %}
    {% if not joined %}
    {% if facts %}union all {% endif %}select * from listings
    {% endif %}
),
totals as (
    select unit_id
        {%- for view in views %}
        {% set v = loop.index0 %}
        {% if not joined %}, {{ aggregated("count", "listed", joined_by(view)) }} as listed_{{ v }}{% endif %}
        {%- for column in view.columns %},
        cast({{ aggregated("sum", column.name, within(view)) }} as double precision) as total_{{ v }}_{{ loop.index0 }}
        {%- endfor %}
        {%- endfor %}

    from facts
    where unit_id is not null
    group by unit_id
)
select unit_id
    {%- for view in views %},
    {% set v = loop.index0 %}
    cast(coalesce(listed_{{ v }}, 0) as integer) as listed_{{ v }},
    cast(0 as bigint)
    {%- for column in view.columns %}
    {% set total = "total_%d_%d" % (v, loop.index0) %}

    + case
        when abs({{ total }}) > {{ column.ceiling }} then {{ 2 * 4 ** loop.index0 }}
        {% if not column.metric.negative_as_zero %}
        when {{ total }} < {{ rounding }} then {{ 4 ** loop.index0 }}
        {% endif %}
        else 0
    end
    {%- endfor %} as faults_{{ v }}
    {%- for column in view.columns %},
    {% set total = "total_%d_%d" % (v, loop.index0) %}
    {% set cap = view.caps[loop.index0] %}
    case when {{ total }} >= {{ 1 / column.ceiling }} and {{ total }} <= {{ column.ceiling }}
        then {% if cap %}least({{ total }}, {{ cap }}){% else %}{{ total }}{% endif %} end as x_{{ v }}_{{ loop.index0 }}
    {%- endfor %}
    {%- endfor %}

from totals
{% if joined %}
full join (
    select unit_id{% for view in views %}, {{ aggregated("count", "listed", joined_by(view)) }} as listed_{{ loop.index0 }}{% endfor %}

    from listings
    where unit_id is not null
    group by unit_id
) as listed using (unit_id)
{% endif %}
