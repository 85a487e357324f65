{{ config(alias='Exposures', schema='marts', materialized='table') }}
select * from {{ ref('stg_exposures') }}
