-- An experiment's receivers: all that got anything from any arm. NULL stands for rows with none.
select experiment_no, receiver, sum(total) as total
from {{ given }} as given
group by experiment_no, receiver
having max(total) > 0
