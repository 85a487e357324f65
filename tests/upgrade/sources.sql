-- The sources behind released.sql. Half of each experiment's units enter on day 1, half on day 6.
create table plan (experiment text, first_id int, light float8, heavy float8, treated int);
insert into plan values
    -- Treated units' sessions a day, from entry on. Everyone else has 1 if light and 2 if heavy.
    ('feed', 1000, 0.1, 2.9, 200),
    ('tips', 2000, 1.6, 1.7, 200),
    ('pending', 3000, 0.1, 2.9, 200),
    -- Only over the calendar does this look unequal: early entrants have had it for longer.
    ('tripled', 4000, 3, 6, 200),
    ('lopsided', 5000, 1, 2, 80),
    ('coupons', 6000, 1, 2, 200);

create table experiments as
select experiment, experiment || '@example.com' as owner, date '2026-03-01' as start_date,
    date '2026-03-20' as end_date, 'control' as control, 'About ' || experiment as description
from plan;

create table variants as
select experiment, variant, 1 as weight from plan, unnest(array['control', 'treatment']) variant;

create table people as
select experiment, first_id + n as unit_id,
    case when n < 200 then 'control' else 'treatment' end as variant,
    date '2026-03-01' + n / 2 % 2 * 5 as entered,
    case when n / 4 % 2 = 0 then 'web' else 'app' end as segment,
    case when n % 2 = 0 then 'free' else 'paid' end as tier,
    1 + n % 2 as usual,
    case when n < 200 then 1 + n % 2 when n % 2 = 0 then light else heavy end as exposed
from plan, generate_series(0, 199 + treated) n;

create table units as select unit_id, tier from people;

create table assignments as
select experiment, unit_id, variant, case when experiment = 'feed' then segment end as segment,
    -- A few rows of feed are a month early. The released version counted them.
    entered + time '12:00'
        - interval '30 days' * (experiment = 'feed' and unit_id % 50 = 0)::int as assigned_at
from people;

create table activity as
select unit_id, day,
    case when day < entered then usual else exposed end * (1 + unit_id % 5 / 50.0) as sessions
from people, generate_series(0, 19) n, lateral (select date '2026-03-01' + n) days (day);

create table offers as
select experiment, unit_id, entered as day, 5.0::float8 as amount from people
where experiment = 'coupons' and (variant = 'control' or tier = 'paid' or unit_id % 10 = 0);

drop table plan, people;
