{{ config(materialized='ephemeral') }}
select * from {{ source('app', 'assignments') }}
