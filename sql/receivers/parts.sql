-- What each receiver got from each block of an arm's givers, and from them all. `cuts` keeps as
-- many givers in one arm of a comparison as in the other, since fewer would look more unequal.
select
    comparison, arm, receiver, block, part,
    sum(part) over receivers as whole,
    count(*) over receivers as parts
from (
    select cuts.comparison, given.arm, given.receiver, given.lot % {{ blocks }} as block, sum(given.total) as part
    from {{ given }} as given
    join {{ cuts }} as cuts
        on cuts.experiment_no = given.experiment_no and cuts.stratum = given.stratum and cuts.arm = given.arm
    where given.lot < cuts.kept and given.receiver is not null
    group by 3, 1, 2, 4
) as parts
window receivers as (partition by receiver, comparison, arm)
