# Each source is a table name or a SELECT. Set INEQ_WAREHOUSE_URL, then run `ineq validate`.

metrics:
  sessions:
    source: activity    # unit_id, day, and what `value` needs
    value: sessions     # a column or an expression, summed for each unit over the experiment
    direction: higher   # which is better: higher, or lower as for latency and crashes
  # revenue:
  #   source: select buyer as unit_id, paid_at as day, total from shop.orders
  #   value: total
  #   cap_percentile: 99.9

# sources:              # by default, the table of the same name
#   experiments: experiments    # experiment, owner, start_date, end_date, control
#   variants: variants          # experiment, variant, weight
#   assignments: assignments    # experiment, unit_id, variant, assigned_at
#   units: units                # optional, for site-wide impact: unit_id and the attributes

# attributes: [country] # columns of `units`

epsilon: 0.2            # aversion to inequality; `ineq epsilon` helps you find yours
timezone: UTC
schema: ineq            # the only schema that ineq writes to

# alerts:               # also set INEQ_SMTP_URL
#   sender: audits@example.com
#   fallback: experiments@example.com
