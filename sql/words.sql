-- For each word of the fold: its units, and the pairs of bits that are both set for any of them.
select word, count(*) as units, bit_or(bits & (bits >> 1)) as disagreements
from {{ members }} as members
group by word
