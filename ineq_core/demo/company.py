"""The demo's source tables. Each effect on activity has its own members, so none blurs another."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
import pandas as pd

from ineq_core.demo import campaigns, designs

MEMBERS_PER_EXPERIMENT = 8_000
DORMANT_MEMBERS = 30_000
DAYS = 14
AUDIENCE = "everyone"
OWNER = "growth-team@example.com"

SETTINGS = {
    "embedded": True,
    "metrics": {
        "sessions": {"source": "activity", "value": "sessions", "direction": "higher"},
        "messages": {"source": "activity", "value": "messages", "direction": "higher"},
        "latency": {"source": "requests", "value": "ms", "aggregate": "mean", "direction": "lower"},
        "sales": {
            "source": "orders",
            "value": "amount",
            "measured_over": "seller_id",
            "direction": "higher",
        },
    },
    "epsilon": 0.2,
    "attributes": ["network_strength", "country"],
}


def _unchanged(members: pd.DataFrame) -> pd.Series:
    return members["appetite"]


def _favour_the_connected(members: pd.DataFrame) -> pd.Series:
    appetite = members["appetite"] * np.where(members["network_strength"] == "weak", 0.5, 1)
    exposed = DAYS - members["entry"]
    return appetite * (members["appetite"] @ exposed) / (appetite @ exposed)


def _put_off_the_unconnected(members: pd.DataFrame) -> pd.Series:
    return members["appetite"] * np.where(members["network_strength"] == "weak", 0.3, 1)


def _put_them_off_on_phones(members: pd.DataFrame) -> pd.Series:
    return members["appetite"].mask(
        members["segment"] == "phone", _put_off_the_unconnected(members)
    )


def _stall_in_one_country(members: pd.DataFrame) -> pd.Series:
    return members["appetite"] * np.where(members["country"] == "BR", 0.8, 1)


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
    """The treated members' sessions a day, from their entry on."""
    reach: float = 1.0
    """The share of sessions that meet the feature. A member enters at the first of them."""
    segments: tuple[str, ...] = ()
    runs: tuple[range, ...] = (range(DAYS),)
    """The days of each run, from 0. Each splits the members anew. The last has the effect."""
    heavy_users_only: bool = False
    lost_from_treatment: float = 0.0
    ramped: bool = False
    allocator: campaigns.Allocator | None = None
    """How treatment hands out coupons. They leave activity as it is."""
    campaign: bool = False
    """It has no control: all its members are treated."""
    added_ms: float = 0.0
    """To each request in treatment. With any, latency is its metric."""
    account_size: int = 0
    """With any, whole accounts of so many members are randomised."""
    steepness: float = 0.0
    """How much more treatment favours the large sellers. With any, sales is its metric."""

    @property
    def overlaps(self) -> bool:
        """It leaves activity as it is, and so needs no members of its own."""
        return bool(self.allocator or self.added_ms or self.account_size or self.steepness)

    @property
    def metrics(self) -> list[str]:
        if self.steepness:
            return ["sales"]
        return ["latency"] if self.added_ms else ["sessions", "messages"]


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
        "new_search",
        "Few sessions search, so members enter late. Planted: more inequality from then on.",
        "increase",
        _put_off_the_unconnected,
        reach=0.25,
    ),
    Planted(
        "compact_layout",
        "Runs on phones and desktops. Planted: more inequality, on phones only.",
        "increase",
        _put_them_off_on_phones,
        segments=("phone", "desktop"),
    ),
    Planted(
        "weekly_recap",
        "Restarted, since its first run sent nothing. Planted: less inequality in the second.",
        "decrease",
        _lift_the_lightest,
        runs=(range(5), range(6, DAYS)),
    ),
    Planted(
        "video_autoplay",
        "Stalls on slow networks. Planted: a fifth fewer sessions in Brazil.",
        "group_loss",
        _stall_in_one_country,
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
    Planted(
        "weekend_coupons",
        "A campaign with no control. Planted: fewer and smaller coupons for weak networks.",
        "disparity",
        allocator=campaigns.overlooks_the_unconnected,
        campaign=True,
    ),
    Planted(
        "rich_previews",
        "Adds 400 ms to every request. Planted: less inequality, by which everyone lost.",
        "decrease",
        added_ms=400,
    ),
    Planted(
        "team_spaces",
        "Randomised by account, whose members are alike. Planted: no effect.",
        None,
        account_size=40,
    ),
    Planted(
        "bestsellers_first",
        "Shows buyers the large sellers first. Planted: the same spending, on fewer sellers.",
        "increase",
        steepness=0.5,
    ),
]
SHIPPED = ("button_colour", "newcomer_tips", "weekly_recap")


def simulate(last_day: date, seed: int = 2) -> dict[str, pd.DataFrame]:
    """Experiments that end on `last_day`, and as many days of activity before they start."""
    random = np.random.default_rng(seed)
    start = last_day - timedelta(DAYS - 1)
    dormant = _members(0, DORMANT_MEMBERS, random)
    dormant["appetite"] *= 0.1
    everyone, assignments = [dormant], []
    for planted in (each for each in PLANTED if not each.overlaps):
        members = _members(sum(map(len, everyone)), MEMBERS_PER_EXPERIMENT, random)
        if planted.heavy_users_only:
            members["appetite"] += 2
        for days in planted.runs:
            entered = _enter(planted, members, days, start, random)
            treated = entered["variant"] == "treatment"
            lost = treated & (random.random(len(entered)) < planted.lost_from_treatment)
            assignments.append(entered[~lost])
        members["treated_from"] = entered["entry"][treated]
        members["treated_appetite"] = planted.effect(entered)
        everyone.append(members)
    members = pd.concat(everyone, ignore_index=True)
    activity = _activity(members, start, random)

    # Those that leave activity as it is overlap with the first experiment, which has no effect.
    audience, offers, labels, requests, orders = everyone[1], [], [], [], []
    for planted in PLANTED:
        if planted.allocator:
            entered = _enter(planted, audience, range(DAYS), start, random)
            given, due = campaigns.campaign(entered, planted.allocator, (start, DAYS), random)
            assignments.append(entered.assign(variant=AUDIENCE) if planted.campaign else entered)
            offers.append(given.assign(experiment=planted.name))
            labels.append(due.assign(experiment=planted.name))
        elif planted.added_ms:
            assignments.append(entered := _enter(planted, audience, range(DAYS), start, random))
            requests.append(_requests(planted, entered, activity, start, random))
        elif planted.account_size:
            entered = _enter(planted, audience, range(DAYS), start, random)
            assignments.append(designs.by_account(entered, planted.account_size, random))
        elif planted.steepness:
            assignments.append(entered := _enter(planted, audience, range(DAYS), start, random))
            orders.append(designs.orders(entered, activity, start, planted.steepness, random))

    variants = [
        (planted.name, variant, weight, since)
        for planted in PLANTED
        for since, share in _treated_shares(planted, start).items()
        for variant, weight in (
            [(AUDIENCE, 1)] if planted.campaign else [("control", 1 - share), ("treatment", share)]
        )
    ]
    experiments = [
        (
            each.name,
            OWNER,
            start + timedelta(days[0]),
            start + timedelta(days[-1]),
            None if each.campaign else "control",
            each.description,
            "treatment" if each.name in SHIPPED and days is each.runs[-1] else None,
        )
        for each in PLANTED
        for days in each.runs
    ]
    return {
        "experiments": pd.DataFrame(
            experiments,
            columns=[
                "experiment",
                "owner",
                "start_date",
                "end_date",
                "control",
                "description",
                "shipped",
            ],
        ),
        "variants": pd.DataFrame(
            variants, columns=["experiment", "variant", "weight", "valid_from"]
        ),
        "assignments": pd.concat(assignments)[
            ["experiment", "unit_id", "variant", "segment", "cluster_id", "assigned_at"]
        ],
        "units": members[["unit_id", "network_strength", "country"]],
        "experiment_metrics": pd.DataFrame(
            [(each.name, name, "guardrail") for each in PLANTED for name in each.metrics],
            columns=["experiment", "metric", "role"],
        ),
        "activity": activity,
        "requests": pd.concat(requests),
        "orders": pd.concat(orders),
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
    even = 1.0 if planted.campaign else 0.5
    return {start: 0.1, start + timedelta(4): 0.5} if planted.ramped else {start: even}


def _enter(
    planted: Planted, members: pd.DataFrame, days: range, start: date, random: np.random.Generator
) -> pd.DataFrame:
    """The members who enter in these days, with their rows of the log and their day of `entry`."""
    # Heavy users come back sooner, so they enrol first.
    moment = days.start + random.exponential(1 / (members["appetite"] * planted.reach))
    assigned_at = pd.Timestamp(start) + pd.to_timedelta(moment, "D").floor("s")
    share = np.zeros(len(members))
    for since, treated in _treated_shares(planted, start).items():
        share[assigned_at >= pd.Timestamp(since)] = treated
    return members.assign(
        experiment=planted.name,
        variant=np.where(random.random(len(members)) < share, "treatment", "control"),
        segment=random.choice(planted.segments, len(members)) if planted.segments else None,
        assigned_at=assigned_at.as_unit("us"),
        entry=moment.astype(int),
    )[moment < days.stop]


def _requests(
    planted: Planted,
    entered: pd.DataFrame,
    activity: pd.DataFrame,
    start: date,
    random: np.random.Generator,
) -> pd.DataFrame:
    """One for each active day of these members, who each have their own usual speed."""
    members = entered.assign(usual=random.lognormal(5.7, 0.7, len(entered)))
    rows = activity.merge(members, on="unit_id")
    days = (pd.to_datetime(rows["day"]) - pd.Timestamp(start)).dt.days
    slowed = rows["variant"].eq("treatment") & (days >= rows["entry"])
    ms = rows["usual"] * random.lognormal(0, 0.3, len(rows)) + planted.added_ms * slowed
    return rows[["unit_id", "day"]].assign(ms=ms.round())


def _activity(members: pd.DataFrame, start: date, random: np.random.Generator) -> pd.DataFrame:
    days = []
    for number in range(-DAYS, DAYS):
        treated = members["treated_from"] <= number
        sessions = random.poisson(members["appetite"].mask(treated, members["treated_appetite"]))
        messages = random.poisson(members["appetite"] / 3)
        day = members[["unit_id"]].assign(
            day=start + timedelta(number), sessions=sessions, messages=messages
        )
        days.append(day[sessions + messages > 0])
    return pd.concat(days)
