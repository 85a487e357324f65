select unit_id from {{ source('app', 'units') }}
