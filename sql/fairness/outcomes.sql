-- Each unit with what it is binned by. In each of these columns, -1 is a value that cannot be used.
-- A measure keeps seven digits: the mean of three offers of 0.1 is not exactly 0.1, and must not
-- become a value of its own. NaN is above every number on all engines.
select
    units.*
    {%- if labelled %},
    case
        when label is null or decision is null then -2
        when label in (0, 1) and decision in (0, 1) then cast(2 * label + decision as integer)
        else -1
    end as outcome
    {%- endif %}
    {%- for measure in measures %},
    case
        {% if measure == "amount" %}
        when decision is null or decision <> 1 then null
        {% endif %}
        when {{ measure }} < 0 or {{ measure }} > {{ ceiling }} then -1
        when {{ measure }} < {{ 1 / ceiling }} then 0
        else cast(cast({{ measure }} as real) as double precision)
    end as rounded_{{ measure }}
    {%- endfor %}

from {{ units }} as units
