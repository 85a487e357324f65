-- Units that belong to no experiment, in the shape of unit_offers.sql.
select
    0 as experiment_no, 0 as stratum, 0 as arm, 0 as block,
    {% for attribute in attributes %}
    {% if attribute.numeric %}cast({{ attribute.column }} as double precision) as {% endif %}{{ attribute.column }},
    {% endfor %}
    {% if "label" in columns %}
    units.label,
    {% endif %}
    {% if "amount" in columns %}
    cast(units.amount as double precision) as amount,
    {% endif %}
    {% if "count" in columns %}
    cast(units."count" as double precision) as frequency,
    {% endif %}
    {% if "decision" in columns %}
    units.decision
    {% elif "count" in columns %}
    case when units."count" > 0 then 1 when units."count" = 0 then 0 end as decision
    {% else %}
    case when units.amount <> 0 then 1 else 0 end as decision
    {% endif %}
from {{ units }} as units
