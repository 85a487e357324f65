"""Who should get a coupon in the demo's campaigns, and who gets one."""

from collections.abc import Callable
from datetime import date, timedelta

import numpy as np
import pandas as pd

Allocator = Callable[[pd.DataFrame], pd.DataFrame]
"""For each member: `reach`, the chance of a coupon if one is deserved, and its usual `size`."""

DESERVING = 0.3
UNDESERVED_REACH = 0.1


def even_handed(members: pd.DataFrame) -> pd.DataFrame:
    return members.assign(reach=0.7, size=5.0)


def more_generous(members: pd.DataFrame) -> pd.DataFrame:
    return members.assign(reach=0.85, size=8.0)


def overlooks_the_unconnected(members: pd.DataFrame) -> pd.DataFrame:
    weak = members["network_strength"] == "weak"
    return members.assign(reach=np.where(weak, 0.45, 0.85), size=np.where(weak, 4.0, 8.0))


def campaign(
    members: pd.DataFrame,
    allocator: Allocator,
    days: tuple[date, int],
    random: np.random.Generator,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Offers and labels. Control keeps the even-handed allocator; `days` is the first and count.

    Members have a `variant`, and get offers from the day of their `entry` on.
    """
    treated = members["variant"] == "treatment"
    plan = even_handed(members).mask(treated, allocator(members), axis=0)
    deserving = random.random(len(plan)) < DESERVING
    reached = random.random(len(plan)) < np.where(deserving, plan["reach"], UNDESERVED_REACH)
    offers = plan.loc[plan.index.repeat(reached * (1 + random.poisson(0.6, len(plan))))]
    first, count = days
    offers = offers[["unit_id"]].assign(
        day=[first + timedelta(int(n)) for n in random.integers(offers["entry"], count)],
        amount=offers["size"] + random.integers(-2, 3, len(offers)),
    )
    return offers, members[["unit_id"]].assign(label=deserving.astype("int64"))
