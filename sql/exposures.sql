-- The assignment log up to each window's end. A period is one experiment between two ramps.
-- A row of `periods` holds a few in a row, since a join is fastest with one row for each experiment.
select
    periods.experiment_no,
    periods.period
        {%- if ramps %} + case
        {% for ramp in range(ramps) | reverse %}
        when assignments.assigned_at >= periods.ramp_{{ ramp }} then {{ ramp + 1 }}
        {% endfor %}
        else 0
    end{% endif %} as period,
    cast(assignments.variant as text) as variant,
    cast(assignments.segment as text) as segment,
    assignments.unit_id,
    assignments.assigned_at,
    -- A row with no id or no time is counted, and enrols nobody.
    assignments.unit_id is not null and assignments.assigned_at is not null as complete
from {{ sources.assignments }} as assignments
join {{ periods }} as periods
    on periods.experiment = cast(assignments.experiment as text)
    {% if continued %}
    and (periods.opens is null or assignments.assigned_at >= periods.opens)
    {% endif %}
    and (assignments.assigned_at is null or assignments.assigned_at < periods.closes)
{% if names %}
where cast(assignments.experiment as text) in ({{ names }})
{% endif %}
