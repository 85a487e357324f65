-- Turns feed.csv into the tables of a small warehouse. Run it with psql from the folder above.
create temporary table feed (
    user_id integer, variant text, assigned_at date, country text,
    sessions integer, eligible integer, offered integer
);
\copy feed from 'examples/feed.csv' csv header
set search_path = public;

create table experiments as
select 'new_feed' as experiment, 'feed-team@example.com' as owner,
    date '2026-03-01' as start_date, date '2026-03-14' as end_date, 'control' as control;

create table variants as
select 'new_feed' as experiment, variant, 1 as weight
from (values ('control'), ('treatment')) as arms (variant);

create table assignments as
select 'new_feed' as experiment, user_id as unit_id, variant, assigned_at from feed;

create table visits as
select user_id, date '2026-03-14' as visited_on, sessions from feed where sessions > 0;

create table units as
select user_id as unit_id, country from feed;
