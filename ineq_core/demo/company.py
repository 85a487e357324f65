"""The demo's source tables. Each effect on activity has its own members, so none blurs another."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
import pandas as pd

from ineq_core.demo import campaigns

MEMBERS_PER_EXPERIMENT = 8_000
DORMANT_MEMBERS = 30_000
DAYS = 14

SETTINGS = {
    "embedded": True,
    "metrics": {
        "sessions": {"source": "activity", "value": "sessions"},
        "messages": {"source": "activity", "value": "messages"},
    },
    "epsilon": 0.2,
    "attributes": ["network_strength", "country"],
}


def _unchanged(members: pd.DataFrame) -> pd.Series:
    return members["appetite"]


def _favour_the_connected(members: pd.DataFrame) -> pd.Series:
    appetite = members["appetite"] * np.where(members["network_strength"] == "weak", 0.5, 1)
    return appetite * members["appetite"].sum() / appetite.sum()


def _lift_the_lightest(members: pd.DataFrame) -> pd.Series:
    return members["appetite"] + 0.12


def _lift_the_middle(members: pd.DataFrame) -> pd.Series:
    return members["appetite"].clip(lower=4.5)


@dataclass(frozen=True)
class Planted:
    name: str
    description: str
    kind: str | None
    """What the audit should queue it as."""
    effect: Callable[[pd.DataFrame], pd.Series] = _unchanged
    """The treated members' sessions a day."""
    heavy_users_only: bool = False
    lost_from_treatment: float = 0.0
    ramped: bool = False
    allocator: campaigns.Allocator | None = None
    """How treatment hands out coupons. They leave activity as it is."""


PLANTED = [
    Planted("button_colour", "A greener button. Planted: no effect.", None),
    Planted("gradual_rollout", "Ramped from 10% to 50%. Planted: no effect.", None, ramped=True),
    Planted(
        "ranked_feed",
        "Ranks the feed by connections. Planted: the same mean, more inequality.",
        "increase",
        _favour_the_connected,
    ),
    Planted(
        "newcomer_tips",
        "Suggests first steps. Planted: less inequality.",
        "decrease",
        _lift_the_lightest,
    ),
    Planted(
        "power_tools",
        "For heavy users only. Planted: less inequality among them, more across the site.",
        "increase",
        _lift_the_middle,
        heavy_users_only=True,
    ),
    Planted(
        "new_checkout",
        "Its treatment drops some log lines. Planted: a sample-ratio mismatch.",
        "data_quality",
        lost_from_treatment=0.15,
    ),
    Planted(
        "welcome_coupons",
        "Larger coupons for more members. Planted: fair to every group.",
        None,
        allocator=campaigns.more_generous,
    ),
    Planted(
        "loyalty_coupons",
        "A model picks who gets coupons. Planted: fewer and smaller ones for weak networks.",
        "disparity",
        allocator=campaigns.overlooks_the_unconnected,
    ),
]


def simulate(last_day: date, seed: int = 2) -> dict[str, pd.DataFrame]:
    """Experiments that end on `last_day`, and as many days of activity before they start."""
    random = np.random.default_rng(seed)
    start = last_day - timedelta(DAYS - 1)
    dormant = _members(0, DORMANT_MEMBERS, random)
    dormant["appetite"] *= 0.1
    everyone, assignments = [dormant.assign(treated_appetite=dormant["appetite"])], []
    for planted in (each for each in PLANTED if not each.allocator):
        members = _members(sum(map(len, everyone)), MEMBERS_PER_EXPERIMENT, random)
        if planted.heavy_users_only:
            members["appetite"] += 2
        log = _assign(planted, members, start, random)
        treated = log["variant"] == "treatment"
        members["treated_appetite"] = members["appetite"].mask(treated, planted.effect(members))
        everyone.append(members)
        assignments.append(log[~treated | (random.random(len(log)) >= planted.lost_from_treatment)])
    members = pd.concat(everyone, ignore_index=True)
    activity = _activity(members, start, random)

    # The campaigns overlap with the first experiment, which has no effect.
    audience, offers, labels = everyone[1], [], []
    for planted in PLANTED:
        if planted.allocator:
            log = _assign(planted, audience, start, random)
            treated = log["variant"] == "treatment"
            given, due = campaigns.campaign(
                audience, treated, planted.allocator, (start, DAYS), random
            )
            assignments.append(log)
            offers.append(given.assign(experiment=planted.name))
            labels.append(due.assign(experiment=planted.name))

    variants = [
        (planted.name, variant, weight, since)
        for planted in PLANTED
        for since, share in _treated_shares(planted, start).items()
        for variant, weight in (("control", 1 - share), ("treatment", share))
    ]
    experiments = [
        (each.name, "growth-team@example.com", start, last_day, "control", each.description)
        for each in PLANTED
    ]
    return {
        "experiments": pd.DataFrame(
            experiments,
            columns=["experiment", "owner", "start_date", "end_date", "control", "description"],
        ),
        "variants": pd.DataFrame(
            variants, columns=["experiment", "variant", "weight", "valid_from"]
        ),
        "assignments": pd.concat(assignments),
        "units": members[["unit_id", "network_strength", "country"]],
        "activity": activity,
        "offers": pd.concat(offers),
        "labels": pd.concat(labels),
    }


def _members(first_id: int, size: int, random: np.random.Generator) -> pd.DataFrame:
    strength = random.choice(3, size, p=[0.4, 0.4, 0.2])
    return pd.DataFrame(
        {
            "unit_id": np.arange(first_id, first_id + size) + 1,
            "network_strength": np.array(["weak", "medium", "strong"])[strength],
            "country": random.choice(["BR", "DE", "IN", "US"], size),
            "appetite": random.lognormal(-1.4 + 0.7 * strength, 0.6),
        }
    )


def _treated_shares(planted: Planted, start: date) -> dict[date, float]:
    return {start: 0.1, start + timedelta(4): 0.5} if planted.ramped else {start: 0.5}


def _assign(
    planted: Planted, members: pd.DataFrame, start: date, random: np.random.Generator
) -> pd.DataFrame:
    # Heavy users come back sooner, so they enrol first.
    days = np.minimum(random.exponential(1 / members["appetite"]), DAYS - 0.5)
    assigned_at = pd.Timestamp(start) + pd.to_timedelta(days, "D").round("s")
    share = np.zeros(len(members))
    for since, treated in _treated_shares(planted, start).items():
        share[assigned_at >= pd.Timestamp(since)] = treated
    return pd.DataFrame(
        {
            "experiment": planted.name,
            "unit_id": members["unit_id"],
            "variant": np.where(random.random(len(members)) < share, "treatment", "control"),
            "assigned_at": assigned_at.as_unit("us"),
        }
    )


def _activity(members: pd.DataFrame, start: date, random: np.random.Generator) -> pd.DataFrame:
    days = []
    for number in range(-DAYS, DAYS):
        sessions = random.poisson(members["appetite" if number < 0 else "treated_appetite"])
        messages = random.poisson(members["appetite"] / 3)
        day = members[["unit_id"]].assign(
            day=start + timedelta(number), sessions=sessions, messages=messages
        )
        days.append(day[sessions + messages > 0])
    return pd.concat(days)
