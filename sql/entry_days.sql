-- The days at which each analysed unit's values are looked up.
{% set history_closes %}least(entries.assigned_day, experiments.history_closes){% endset %}
select
    entries.*,
    {% for metric in metrics if metric.own_caps %}
    experiments.{{ metric.name }}_cap,
    {% endfor %}
    {% if history %}
    {{ history_closes }} - experiments.history_days as history_opens,
    {{ history_closes }} as history_closes,
    {% endif %}
    experiments.opens,
    case when experiments.from_entry then entries.entry_day else experiments.opens end as first_day
from {{ entries }} as entries
join {{ experiments }} as experiments on experiments.experiment_no = entries.experiment_no
