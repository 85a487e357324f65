-- The one reading of the assignment log: when each unit was first seen under each spelling of
-- variant and segment. Rows with no id, with no time, or from before `assigned_from` are counted
-- under a NULL id, and enrol nobody. If `searching`, the names that no experiment has come with no
-- experiment_no, in `variant`: a column of their own would slow every row.
{% if kept %}
-- The next night keeps what the `settled` rows showed, for as long as the log has their checksum.
{% endif %}
{% from "macros.sql" import distribute_by %}
{% set keys %}experiment_no, unit_id, variant, too_early, early{% if segments %}, segment{% endif %}{% if clusters %}, cluster_id{% endif %}{% endset %}
with log_rows as (
    select
        experiments.experiment_no,
        case when log.assigned_at >= experiments.counts_from then log.unit_id end as unit_id,
        case when experiments.experiment_no is null then cast(log.experiment as text)
            else coalesce(cast(log.variant as text), '') end as variant,
        log.assigned_at < experiments.counts_from as too_early,
        log.assigned_at < experiments.opens as early,
        {% if segments %}
        case when experiments.experiment_no is not null then coalesce(cast(log.segment as text), '') end as segment,
        {% endif %}
        {% if clusters %}
        nullif(trim(cast(log.cluster_id as text)), '') as cluster_id,
        {% endif %}
        {% if kept %}
        case when log.assigned_at < {{ kept.settled }} then 1 end as settled,
        case when log.assigned_at < {{ kept.settled }} then {{ kept.row_hash }} end as checksum,
        {% endif %}
        log.assigned_at,
        1 as logged
    from {{ assignments }} as log
    {% if searching %}left {% endif %}join {{ experiments }} as experiments
        on experiments.experiment = cast(log.experiment as text)
    where (
        log.assigned_at < experiments.closes
        or (log.assigned_at is null and experiments.experiment_no is not null)
        or experiments.experiment is null
    )
    {% if names %}
        and cast(log.experiment as text) in ({{ names }})
    {% endif %}
    {% if earlier %}
        and (
            log.assigned_at >= {{ kept.until }} or log.assigned_at is null
            {% if kept.stale %}
            or experiments.experiment_no in ({{ kept.stale | join(", ") | safe }})
            {% endif %}
        )
    {% endif %}
    {% if share and not searching %}
        -- Tied to the join, so that no other experiment's bad id is ever read.
        and case when experiments.experiment_no is not null then {{ share }} end
    {% elif share %}
        and {{ share }}
    {% endif %}
    {% if earlier %}
    union all
    select
        experiments.experiment_no, unit_id, variant, too_early, early, {% if segments %}segment, {% endif %}

        {% if clusters %}cluster_id, {% endif %}settled, checksum, first_at, settled
    from {{ earlier }} as earlier
    join {{ experiments }} as experiments on experiments.kept_no = earlier.experiment_no
    where settled > 0
    {% endif %}
    {% if distribute %}
    {{ distribute_by("experiment_no", "unit_id") }}
    {% endif %}
),
seen as (
    select
        {{ keys }},
        {% if kept %}
        cast(sum(settled) as integer) as settled,
        cast(sum(checksum) % {{ kept.modulus }} as integer) as checksum,
        {% endif %}
        min(assigned_at) as first_at,
        {% if earlier %}cast(sum(logged) as bigint){% else %}count(*){% endif %} as logged
    from log_rows
    group by {{ keys }}
)
select
    seen.experiment_no,
    seen.unit_id,
    coalesce(seen.variant, '') as variant,
    {% if segments %}coalesce(seen.segment, ''){% else %}cast('' as text){% endif %} as segment,
    coalesce(ramped_days.phase, 0) as phase,
    seen.too_early,
    seen.early,
    {% if clusters %}
    seen.cluster_id,
    {% endif %}
    {% if kept %}seen.settled{% else %}cast(null as integer) as settled{% endif %},
    {% if kept %}seen.checksum{% else %}cast(null as integer) as checksum{% endif %},
    seen.first_at,
    seen.logged
from seen
left join {{ ramped_days }} as ramped_days
    on ramped_days.experiment_no = seen.experiment_no and ramped_days.day = cast(seen.first_at as date)
