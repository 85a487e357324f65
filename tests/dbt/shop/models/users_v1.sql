select unit_id from {{ source('app', 'units') }} limit 5
