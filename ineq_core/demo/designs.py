"""The demo's experiment on accounts, and the orders of its market."""

from datetime import date

import numpy as np
import pandas as pd

SELLERS = 500
ORDERING = 0.3
"""The share of a member's active days with an order."""


def by_account(entered: pd.DataFrame, size: int, random: np.random.Generator) -> pd.DataFrame:
    """The same members, split anew by accounts, each of members who are about as active."""
    rank = (entered["appetite"] * random.lognormal(0, 0.5, len(entered))).rank().astype(int)
    variants = random.choice(["control", "treatment"], len(entered) // size + 1)
    return entered.assign(cluster_id=(rank // size).astype(str), variant=variants[rank // size])


def orders(
    entered: pd.DataFrame,
    activity: pd.DataFrame,
    start: date,
    steepness: float,
    random: np.random.Generator,
) -> pd.DataFrame:
    rows = activity.merge(entered, on="unit_id").sample(frac=ORDERING, random_state=random)
    days = (pd.to_datetime(rows["day"]) - pd.Timestamp(start)).dt.days
    treated = rows["variant"].eq("treatment") & (days >= rows["entry"])
    appeal = random.lognormal(0, 1.2, SELLERS)
    usual, steep = (
        random.choice(SELLERS, len(rows), p=each / each.sum())
        for each in (appeal, appeal ** (1 + steepness))
    )
    return rows[["unit_id", "day"]].assign(
        seller_id=np.where(treated, steep, usual) + 1,
        amount=random.lognormal(3, 0.6, len(rows)).round(2),
    )
