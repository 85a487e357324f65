-- Turns feed.csv into a log, facts and users, laid out as for GrowthBook.
-- Run it with psql from the folder above.
create temporary table feed (
    user_id text, variant text, assigned_at date, country text,
    sessions integer, eligible integer, offered integer
);
\copy feed from 'examples/feed.csv' csv header
set search_path = public;

create table experiment_viewed as
select user_id, assigned_at + time '09:00' as timestamp, 'new_feed' as experiment_id,
    cast(variant = 'treatment' as integer) as variation_id
from feed;

-- A row for each session, spread over the days from the user's exposure to 14 March.
create table sessions as
select user_id,
    assigned_at + (n + cast(user_id as integer)) % (date '2026-03-15' - assigned_at) + time '12:00' as timestamp
from feed, generate_series(1, sessions) as n;

create table users as
select user_id, timestamp '2025-06-01' as created_at, country from feed;
