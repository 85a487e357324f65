{# The power sums of x and y over the rows where they are not NULL, in columns that end in `s`.
   Postgres feeds all regr_* aggregates of a pair from one accumulator, which beats six sums. #}
{% macro power_sums(x, y, s) %}
{% if dialect == "postgres" %}
{% set pair %}({{ y }}, {{ x }}){% endset %}
        regr_count{{ pair }} as active_{{ s }},
        regr_count{{ pair }} * regr_avgx{{ pair }} as x_{{ s }},
        regr_count{{ pair }} * regr_avgy{{ pair }} as y_{{ s }},
        regr_count{{ pair }} * regr_avgx{{ pair }} * regr_avgx{{ pair }} + regr_sxx{{ pair }} as xx_{{ s }},
        regr_count{{ pair }} * regr_avgy{{ pair }} * regr_avgy{{ pair }} + regr_syy{{ pair }} as yy_{{ s }},
        regr_count{{ pair }} * regr_avgx{{ pair }} * regr_avgy{{ pair }} + regr_sxy{{ pair }} as xy_{{ s }}
{%- else %}
        count({{ x }}) as active_{{ s }}, sum({{ x }}) as x_{{ s }}, sum({{ y }}) as y_{{ s }},
        sum({{ x }} * {{ x }}) as xx_{{ s }}, sum({{ y }} * {{ y }}) as yy_{{ s }}, sum({{ x }} * {{ y }}) as xy_{{ s }}
{%- endif %}
{% endmacro %}

{# The condition that joins `slots` to `log`. In a slot, a missing label is the empty text. #}
{% macro slot_of_row() %}
slots.period = log.period and slots.variant = coalesce(log.variant, '') and slots.segment = coalesce(log.segment, '')
{%- endmacro %}

{# The y of an x. #}
{% macro powered(x, epsilon) %}
{% if epsilon == 1 %}ln({{ x }}){% else %}power({{ x }}, {{ 1 - epsilon }}){% endif %}
{% endmacro %}
