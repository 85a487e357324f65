"""`compare` with attributes and a history. Expected values are worked out from the units."""

import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

import ineq_core as ineq
from ineq_core.errors import InputError


def users(size=8000, seed=0, **factors):
    """Treatment multiplies the rate of each named country by its factor."""
    random = np.random.default_rng(seed)
    rate = random.gamma(2, 5, size)
    frame = pd.DataFrame(
        {
            "variant": random.choice(["control", "treatment"], size),
            "country": random.choice(["BR", "DE", "US"], size, p=[0.15, 0.35, 0.5]),
            "age": random.integers(18, 70, size),
            "earlier": random.poisson(2 * rate),
        }
    )
    factor = frame["country"].map(factors).fillna(1).where(frame["variant"] == "treatment", 1)
    return frame.assign(sessions=random.poisson(rate * factor))


def compare(frame, **options):
    options = {"attribute": "country"} | options
    return ineq.compare(frame, variant="variant", metric="sessions", **options)


def verdicts(result):
    return dict(zip(result.groups["group_name"], result.groups["verdict"], strict=True))


def lift(rows):
    means = rows.groupby("variant")["sessions"].mean()
    return means["treatment"] / means["control"] - 1


def test_a_small_group_that_loses_is_named_in_every_form():
    frame = users(BR=0.8)
    result = compare(frame)
    assert verdicts(result) == {"BR": "loss", "DE": "no_evidence", "US": "no_evidence"}
    row, own = result.groups.set_index("group_name").loc["BR"], frame["country"] == "BR"
    assert [row.lift, row.rest_lift] == approx([lift(frame[own]), lift(frame[~own])])
    assert row.ci_low < -0.2 < row.ci_high and row.share == approx(own.mean())
    assert result.verdict == "group_loss"
    assert result.impacts["sitewide_verdict"].tolist() == ["not_audited"]
    assert result.impacts["sitewide_delta"].isna().all()
    for shown in (repr(result), result.to_html()):
        assert "left behind users whose country is BR" in shown


def test_the_p_value_is_the_larger_of_a_loss_and_of_a_gap():
    frame = users(40_000, BR=0.9, DE=0.97, US=0.97)
    z = {}
    for name, rows in frame.groupby(frame["country"] == "BR"):
        arms = rows.groupby("variant")["sessions"]
        z[name] = np.log1p(lift(rows)), (arms.sem() ** 2 / arms.mean() ** 2).sum()
    own = z[True][0] / np.sqrt(z[True][1])
    gap = (z[True][0] - z[False][0]) / np.sqrt(z[True][1] + z[False][1])
    p_value = compare(frame).groups.set_index("group_name")["p_value"]["BR"]
    assert own < gap - 1
    assert stats.norm.ppf(p_value) == approx(gap, rel=0.02)


@pytest.mark.parametrize(
    "factors", [{"BR": 0.7, "DE": 0.7, "US": 0.7}, {"BR": 1.05, "DE": 1.5, "US": 1.5}]
)
def test_losing_with_everyone_or_gaining_less_is_no_loss(factors):
    assert set(verdicts(compare(users(**factors))).values()) == {"no_evidence"}


def test_each_treatment_is_compared_with_control_alone():
    frame = users(12_000, BR=0.7)
    frame.loc[(frame["variant"] == "control") & (frame.index % 2 == 0), "variant"] = "other"
    rows = compare(frame).groups.query("group_name == 'BR'").set_index("variant")
    assert rows["verdict"].to_dict() == {"other": "no_evidence", "treatment": "loss"}
    assert rows["lift"]["treatment"] == approx(lift(frame[frame["country"] == "BR"]))


def test_a_loss_under_the_threshold_says_so():
    result = compare(users(BR=0.7), thresholds={"min_group_loss": 0.5})
    row = result.groups.set_index("group_name").loc["BR"]
    assert (row.verdict, row.p_adjusted < 0.05) == ("no_evidence", True)
    assert "under 50.0%" in row.reason


@pytest.mark.parametrize("before", [None, {"sessions": "earlier"}])
def test_a_group_that_is_locked_out_has_lost(before):
    row = compare(users(BR=0), before=before).groups.set_index("group_name").loc["BR"]
    assert (row.verdict, row.lift) == ("loss", -1)


def test_an_attribute_that_the_treatment_changes_is_not_audited():
    frame = users()
    upgraded = (frame["variant"] == "treatment") & (frame["sessions"] > 28)
    frame["plan"] = np.where(upgraded | (frame.index % 100 == 0), "paid", "free")
    assert lift(frame[frame["plan"] == "free"]) < -0.05
    groups = compare(frame, attribute=["plan", "country"]).groups.set_index("attribute")
    assert set(groups.loc["plan", "verdict"]) == {"not_audited"}
    assert groups.loc["plan", "reason"].str.contains("may change plan").all()
    assert set(groups.loc["country", "verdict"]) == {"no_evidence"}


def test_a_tiny_group_has_no_name_and_no_numbers():
    frame = users()
    frame.loc[:9, "country"] = "Vatican"
    result = compare(frame)
    row = result.groups.set_index("group_name").loc["(other)"]
    assert row.verdict == "not_audited" and row[["lift", "rest_lift", "p_value"]].isna().all()
    assert "Vatican" not in repr(result) + result.to_html()
    assert result.verdict == "no_evidence"


def test_bands_that_lose_are_one_finding():
    frame = users(20_000)
    frame.loc[(frame["variant"] == "treatment") & (frame["age"] >= 50), "sessions"] //= 2
    result = compare(frame, attribute="age")
    assert list(verdicts(result).values()).count("loss") == 2
    text = " ".join(repr(result).split())
    assert text.count("left behind") == 1 and "also found a loss in sessions for" in text


def test_history_narrows_the_intervals_as_a_regression_does():
    frame = users(BR=0.9)
    plain, adjusted = compare(frame), compare(frame, before={"Sessions": "earlier"})
    assert adjusted.impacts["variance_ratio"].item() > 1.5
    assert adjusted.checks.set_index("check_name")["passed"]["prior_balance"]
    rows = frame[frame["country"] == "BR"]
    design = np.column_stack(
        [
            np.ones(len(rows)),
            rows["variant"] == "treatment",
            rows["earlier"] - rows["earlier"].mean(),
        ]
    )
    (control, change, _), *_ = np.linalg.lstsq(design, rows["sessions"], rcond=None)
    without, with_it = (each.groups.set_index("group_name").loc["BR"] for each in (plain, adjusted))
    assert with_it.lift == approx(change / control, abs=0.001)
    left = np.sqrt(1 - rows["sessions"].corr(rows["earlier"]) ** 2)
    narrower = (with_it.ci_high - with_it.ci_low) / (without.ci_high - without.ci_low)
    assert narrower == approx(left, rel=0.08)


def test_arms_that_differed_before_stay_unadjusted():
    frame = users()
    frame.loc[frame["variant"] == "treatment", "earlier"] *= 2
    result = compare(frame, before={"sessions": "earlier"})
    assert not result.checks.set_index("check_name")["passed"]["prior_balance"]
    assert result.groups["lift"].tolist() == approx(compare(frame).groups["lift"].tolist())


@pytest.mark.parametrize("repeated", [True, False])
def test_a_units_rows_give_one_history_and_one_group(repeated):
    frame = users(2000).reset_index(names="id")
    second = frame[:700].assign(sessions=0, **({} if repeated else {"earlier": 0}))
    options = {"unit": "id", "before": {"sessions": "earlier"}}
    one, several = (compare(each, **options) for each in (frame, pd.concat([frame, second])))
    lifts = [each.groups.set_index("group_name")["lift"].to_dict() for each in (one, several)]
    assert lifts[1] == approx(lifts[0])
    assert ("counts once" if repeated else "is summed") in several.notes[-1]


def test_attributes_beside_a_site_and_under_a_reserved_name():
    frame = users(BR=0.7).rename(columns={"country": "unit_id"})
    rest = users(3000, seed=1)[["sessions"]]
    result = compare(frame, attribute="unit_id", rest=rest)
    assert verdicts(result)["BR"] == "loss" and set(result.groups["attribute"]) == {"unit_id"}
    without = compare(frame, attribute=(), rest=rest)
    assert result.impacts["sitewide_delta"].item() == approx(
        without.impacts["sitewide_delta"].item()
    )


@pytest.mark.parametrize(
    ("before", "message"),
    [
        ({"session": "earlier"}, "Did you mean 'sessions'"),
        ({"sessions": "sessions"}, "its own history"),
        ({"sessions": "country"}, "column 'country', row"),
        ("earlier", "pairs each metric"),
    ],
)
def test_a_bad_history_names_its_cause(before, message):
    with pytest.raises(InputError, match=message):
        compare(users(300), before=before)


def test_the_command(company):
    users(BR=0.8).to_csv(company.folder / "test.csv", index=False)
    command = "compare test.csv --variant variant --metric sessions --attribute country --before"
    done = company.cli(*command.split(), "sessions=earlier", "--view", "groups")
    assert [row["group_name"] for row in json.loads(done.stdout) if row["verdict"] == "loss"] == [
        "BR"
    ]
    done = company.cli(*command.split(), "earlier")
    assert done.returncode == 2 and "sessions=sessions_before" in done.stderr
