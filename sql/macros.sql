{# The y of an x. #}
{% macro powered(x, epsilon) %}
{% if epsilon == 1 %}ln({{ x }}){% else %}power({{ x }}, {{ 1 - epsilon }}){% endif %}
{% endmacro %}

{# The power sums of a series of entry_values.sql; with the prefix "c", over the calendar window. #}
{% macro power_sums(name, prefix) %}
{% set stem %}{{ name }}_{% if prefix %}{{ prefix }}{% endif %}{% endset %}
    count({{ stem }}x) as {{ stem }}active,
    sum({{ stem }}x) as {{ stem }}x,
    sum({{ stem }}y) as {{ stem }}y,
    sum({{ stem }}x * {{ stem }}x) as {{ stem }}xx,
    sum({{ stem }}y * {{ stem }}y) as {{ stem }}yy,
    sum({{ stem }}x * {{ stem }}y) as {{ stem }}xy,
    count({{ stem }}fault) as {{ stem }}faulty
    {%- if not prefix %},
    count(case when {{ stem }}fault = 'negative' then 1 end) as {{ stem }}negative
    {%- endif %}
{% endmacro %}
