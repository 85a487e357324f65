{# Whether a row has a number that can be binned. NaN is above every number on all engines. #}
{% macro usable(scale) -%}
{% if scale.measure %}{% if scale.column == "amount" %}decision = 1 and {% endif %}{{ scale.column }} >= 0 and {{ scale.column }} <= {{ scale.ceiling }}
{%- else %}abs({{ scale.column }}) <= {{ scale.ceiling }}{% endif %}
{%- endmacro %}

{# What a usable number is binned by. A measure keeps seven digits: the mean of three offers
   of 0.1 is not exactly 0.1, and must not become a value of its own. #}
{% macro bin_key(scale) -%}
{% if scale.measure %}case when {{ scale.column }} >= {{ 1 / scale.ceiling }} then cast(cast({{ scale.column }} as real) as double precision) else 0 end
{%- else %}{{ scale.column }}{% endif %}
{%- endmacro %}
