-- One row for each analysed unit: what it was offered, whether it should have been, and who it is.
-- Its offers count from its entry, or else over the whole window.
-- A label or an amount of -1 is one that cannot be used.
with offered as (
    select
        experiment_no, unit_id,
        count(*) as offers,
        case
            when bool_or(amount < 0 or amount > {{ ceiling }}) then -1
            else avg(case when amount >= 0 and amount <= {{ ceiling }} then amount end)
        end as amount
    from (
        select windows.experiment_no, offers.unit_id, cast(offers.amount as double precision) as amount
        from {{ sources.offers }} as offers
        join {{ windows }} as windows
            on windows.experiment = cast(offers.experiment as text)
            and offers.day >= windows.opens and offers.day < windows.closes
        join {{ entries }} as entries
            on entries.experiment_no = windows.experiment_no and entries.unit_id = offers.unit_id
        where offers.day >= entries.entry_day or not windows.from_entry
    ) as in_window
    group by experiment_no, unit_id
)
{%- if labelled %},
labelled as (
    select experiment_no, unit_id, case when min(label) < 0 then -1 when min(label) = max(label) then min(label) end as label
    from (
        -- As text, one rule reads integers, decimals and booleans alike.
        select
            experiment_no, unit_id,
            case
                when word in ('0', 'false') then 0
                when word in ('1', 'true') then 1
                when word ~ '^0[.]0*$' then 0
                when word ~ '^1[.]0*$' then 1
                when word <> '' then -1
            end as label
        from (
            select windows.experiment_no, labels.unit_id, lower(trim(cast(labels.label as text))) as word
            from {{ sources.labels }} as labels
            join {{ windows }} as windows on windows.experiment = cast(labels.experiment as text)
        ) as words
    ) as parsed
    group by experiment_no, unit_id
)
{%- endif %}

select
    enrolled.experiment_no, enrolled.stratum, enrolled.arm,
    {% if clustered %}coalesce(enrolled.block, 0){% else %}0{% endif %} as block,
    {% for attribute in sources.attributes %}
    units.{{ attribute.column }},
    {% endfor %}
    {% if labelled %}
    labelled.label,
    {% endif %}
    case when offered.offers > 0 then 1 else 0 end as decision,
    offered.amount,
    cast(coalesce(offered.offers, 0) as double precision) as frequency
from {{ entries }} as enrolled
left join offered on offered.experiment_no = enrolled.experiment_no and offered.unit_id = enrolled.unit_id
{% if labelled %}
left join labelled on labelled.experiment_no = enrolled.experiment_no and labelled.unit_id = enrolled.unit_id
{% endif %}
left join {{ unit_attributes }} as units on units.unit_id = enrolled.unit_id
