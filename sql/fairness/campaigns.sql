-- The experiments that `offers` or `labels` mention, and their offers that are not outside the window.
select experiment_no, sum(offers) as offers
from (
    select
        windows.experiment_no,
        case when offers.day < windows.opens or offers.day >= windows.closes then 0 else 1 end as offers
    from {{ sources.offers }} as offers
    join {{ windows }} as windows on windows.experiment = cast(offers.experiment as text)
    {% if sources.labels %}
    union all
    select windows.experiment_no, 0 as offers
    from (select distinct experiment from {{ sources.labels }} as labels) as labels
    join {{ windows }} as windows on windows.experiment = cast(labels.experiment as text)
    {% endif %}
) as mentions
group by experiment_no
