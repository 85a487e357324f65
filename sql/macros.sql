{# The x of a total: NULL unless it is positive and usable, and at most the cap. #}
{% macro usable(total, metric, cap, faulty=true, least=none) %}
case when {{ total }} {% if least %}> {{ least }}{% else %}>= {{ 1 / metric.ceiling }}{% endif %}{% if faulty %} and {{ total }} <= {{ metric.ceiling }}{% endif %} then {% if cap %}least({{ total }}, {{ cap }}){% else %}{{ total }}{% endif %} end
{%- endmacro %}

{# The total if it is negative, and 1 if it is unusable. NaN is above every number on all engines. #}
{% macro fault(total, metric) %}
case when abs({{ total }}) > {{ metric.ceiling }} then 1 when {{ total }} < {{ metric.floor }} then {{ total }} end
{%- endmacro %}

{# The y of an x. #}
{% macro powered(x, epsilon) %}
{% if epsilon == 1 %}ln({{ x }}){% else %}power({{ x }}, {{ 1 - epsilon }}){% endif %}
{% endmacro %}

{# The power sums of a series of entry_values.sql. The prefix picks the calendar's or history's. #}
{% macro power_sums(name, prefix) %}
{% set stem %}{{ name }}_{% if prefix %}{{ prefix }}{% endif %}{% endset %}
    count({{ stem }}x) as {{ stem }}active,
    sum({{ stem }}x) as {{ stem }}x,
    sum({{ stem }}y) as {{ stem }}y,
    sum({{ stem }}x * {{ stem }}x) as {{ stem }}xx,
    sum({{ stem }}y * {{ stem }}y) as {{ stem }}yy,
    sum({{ stem }}x * {{ stem }}y) as {{ stem }}xy
{%- endmacro %}

{# The sums of products between two of a series' pairs. #}
{% macro cross_sums(name, firsts, seconds) %}
{% for first in firsts %}{% for second in seconds %}
    sum({{ name }}_{{ first }} * {{ name }}_{{ second }}) as {{ name }}_{{ first }}{{ second }}
    {%- if not loop.last %},
{% endif %}{% endfor %}{% if not loop.last %},
{% endif %}{% endfor %}
{% endmacro %}

{# How many of a series' totals cannot be used, how many of those are negative, and by how much. #}
{% macro faults(name, prefix=none) %}
{% set stem %}{{ name }}_{% if prefix %}{{ prefix }}{% endif %}{% endset %}
    count({{ stem }}fault) as {{ stem }}faulty,
    count(case when {{ stem }}fault < 0 then 1 end) as {{ stem }}negative,
    sum(case when {{ stem }}fault < 0 then -{{ stem }}fault end) as {{ stem }}owed
{%- endmacro %}

{# 28 bits of an md5 digest, as a number that is the same on any engine. #}
{% macro lot(digest) %}
{% for position in range(7) %}
    {% if not loop.first %}+ {% endif %}cast(strpos('123456789abcdef', substr({{ digest }}, {{ position + 1 }}, 1)) as bigint) * {{ 16 ** position }}
{% endfor %}
{% endmacro %}

{# For Spark, whose order of NULLs this is: with any other, the translation would spell it out. #}
{% macro distribute_by() %}distribute by {% for key in varargs %}{{ key }} nulls first{% if not loop.last %}, {% endif %}{% endfor %}{% endmacro %}
