{# A number rounded down to its first digits; NULL unless it is a usable number.
   The nudges keep a value that is exactly on a step, such as 0.3, from falling below it. #}
{% macro rounded_down(value, digits) %}
{% set step %}power(10, floor(ln(abs({{ value }})) / ln(cast(10 as double precision)) + 1e-9) - {{ digits - 1 }}){% endset %}
case
    when abs({{ value }}) < 1e-100 then 0
    when abs({{ value }}) < {{ 10 ** digits }} and {{ value }} = floor({{ value }}) then {{ value }}
    when abs({{ value }}) <= 1e100 then floor({{ value }} / {{ step }} + 1e-9) * {{ step }}
end
{%- endmacro %}
