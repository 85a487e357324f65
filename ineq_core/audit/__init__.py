"""From experiment designs and sums to checks, impacts and verdicts. Tables in, tables out."""
