"""Writes feed.csv: a simulated test of a new feed, and of the offers made in it.

The new feed gives heavy users more sessions and light users fewer, at the same average. Offers
miss the eligible users of one country more often.
"""

from pathlib import Path

import numpy as np
import pandas as pd

USERS = 4000
random = np.random.default_rng(7)
treated = random.random(USERS) < 0.5
spread = np.where(treated, 0.95, 0.7)
country = random.choice(["BR", "DE", "IN", "US"], USERS)
eligible = random.random(USERS) < 0.4
offer_rate = np.where(eligible, np.where(country == "IN", 0.55, 0.8), 0.1)
pd.DataFrame(
    {
        "user_id": np.arange(1, USERS + 1),
        "variant": np.where(treated, "treatment", "control"),
        "assigned_at": np.datetime64("2026-03-01") + random.integers(0, 7, USERS),
        "country": country,
        "sessions": random.poisson(12 * random.lognormal(-(spread**2) / 2, spread)),
        "eligible": eligible.astype(int),
        "offered": (random.random(USERS) < offer_rate).astype(int),
    }
).to_csv(Path(__file__).with_name("feed.csv"), index=False)
