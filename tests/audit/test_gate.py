"""Can we ship? Many experiments in one audit, read as a pipeline and an owner would."""

import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

import ineq_core as ineq
from tests import oracle
from tests.alerts.servers import MailServer
from tests.company import Company, day
from tests.fairness.campaigns import group

UNITS = 4000


def totals(mean=4.0, shape=1.0, units=UNITS):
    """Counts with gamma-distributed rates, and no sampling noise."""
    return stats.nbinom(shape, shape / (shape + mean)).ppf((np.arange(units) + 0.5) / units)


def payers(share):
    paying = stats.lognorm(1).ppf((np.arange(round(share * UNITS)) + 0.5) / (share * UNITS))
    return np.r_[paying, np.zeros(UNITS - len(paying))]


ARMS = {
    "same": (totals(), totals()),
    "wider": (totals(), totals(shape=0.6)),
    "winner": (totals(), totals(mean=6)),
    "loser": (totals(), totals(mean=2.5)),
    "halved": (totals(40, 20) + 0.5, totals(40, 20) / 2 + 0.25),
    "locked_out": (payers(0.3), payers(0.2)),
    "small": (totals(units=300), totals(units=300)),
    "tiny": (totals(units=50), totals(units=50)),
}


@pytest.fixture(scope="module")
def audited(new_database, tmp_path_factory):
    """The company, and the mails that it sent."""
    company = Company(new_database(), tmp_path_factory.mktemp("gate"))
    company.settings |= {"sources": {"units": False}, "thresholds": {"tolerance": 0.01}}
    for name, arms in ARMS.items():
        company.simple(name, *arms)
    company.simple("running", totals(units=1500), totals(units=1500), end_date=None)
    company.simple("unconfirmed", *ARMS["same"], weights_confirmed=False)
    company.experiment("three", {"control": 1, "safe": 1, "harmful": 1})
    for variant, shape in (("control", 1), ("safe", 1), ("harmful", 0.6)):
        company.arm("three", variant, totals(shape=shape))
    company.add("activity", unit_id=1, day=[day(n) for n in range(1, 14)], sessions=0.0)
    with MailServer() as server, pytest.MonkeyPatch.context() as patch:
        patch.setenv("INEQ_SMTP_URL", server.url)
        company.audit()
    return company, server.mails


def reason(company, name):
    sql = "select gate_reason from ineq.impact_results where experiment = %s"
    return company.sql(sql, name)["gate_reason"][0]


@pytest.mark.parametrize(
    ("name", "gate", "says"),
    [
        ("same", "pass", "under the tolerance of 0.01"),
        ("winner", "pass", "under the tolerance"),
        ("wider", "fail", "It made sessions more unequal."),
        ("loser", "fail", "more unequal"),
        ("halved", "fail", "users lost in sessions (-50.0%)"),
        ("small", "inconclusive", "times the users"),
        ("tiny", "inconclusive", "Not audited: sessions. Too few units"),
        ("running", "inconclusive", "more days, until the look as of"),
        ("unconfirmed", "inconclusive", "Not tested"),
    ],
)
def test_each_answer_gives_its_cause(audited, name, gate, says):
    company, _ = audited
    assert company.impact(name).gate == gate
    assert says in reason(company, name)


def test_the_bound_and_the_users_needed_by_hand(audited):
    company, _ = audited
    impact, z = company.impact("small"), stats.norm.isf(0.05 * 0.75)
    times = np.ceil(10 * (z * impact.std_error / 0.01) ** 2) / 10
    assert f"by up to {z * impact.std_error:.3g}," in reason(company, "small")
    assert f"about {times} times the users" in reason(company, "small")


def test_net_lift_is_the_change_of_the_equivalent(audited):
    control, treatment = (arm.mean() * (1 - oracle.atkinson(arm, 0.2)) for arm in ARMS["wider"])
    impact = audited[0].impact("wider")
    assert impact.net_lift == approx(treatment / control - 1)
    assert impact.net_lift_ci_low < impact.net_lift < impact.net_lift_ci_high


def test_what_follows_the_mean_is_queued_last_and_not_mailed(audited):
    company, mails = audited
    for name, verdict in (
        ("winner", "decrease"),
        ("loser", "increase"),
        ("locked_out", "increase"),
    ):
        impact = company.impact(name)
        assert (impact.verdict, impact.follows_mean) == (verdict, True)
        assert impact.delta_from_level == approx(impact.delta, rel=0.05)
        assert "follows the mean" in impact.reason
    assert company.impact("wider").follows_mean is False
    assert company.impact("same").follows_mean is None
    assert company.impact("halved").delta_from_level is None

    told = {mail["Subject"].split()[1].rstrip(":"): mail for mail in mails}
    assert set(told) == {"wider", "three", "locked_out"}
    assert "locked out" in told["locked_out"].text
    queue = [
        row["experiment"] for row in json.loads(company.cli("review", "list", "--json").stdout)
    ]
    assert (set(queue[:2]), queue[2:]) == ({"wider", "three"}, ["locked_out", "loser", "winner"])
    shown = company.cli("review", "show", "winner").stdout
    assert "follows the mean" in shown and "Good news" not in shown


def test_the_command_tells_a_pipeline_by_its_exit_status(audited):
    company, _ = audited
    three = company.cli("gate", "three", "--json")
    rows = {row["variant"]: row for row in json.loads(three.stdout)}
    assert (three.returncode, rows["safe"]["gate"], rows["harmful"]["gate"]) == (3, "pass", "fail")
    assert "No group was tested" in rows["safe"]["reason"]
    statuses = {name: company.cli("gate", name).returncode for name in ("same", "small", "sme")}
    assert statuses == {"same": 0, "small": 4, "sme": 2}


def test_a_lost_group_a_disparity_and_doubt_each_stop_a_pass(company):
    company.settings["thresholds"] = {"tolerance": 0.2}
    for name in ("fine", "group", "offers"):
        company.experiment(name)
    for variant in ("control", "treatment"):
        treated = variant == "treatment"
        for country, units in (("BR", 300), ("US", 3000)):
            lost = treated and country == "BR"
            for name, mean in (("fine", 40), ("group", 40 - 6 * lost)):
                values = totals(mean + 0.6 * treated * (name == "group"), 20, units)
                company.assign(name, variant, company.units(values, country=country))
            group(company, "offers", variant, 300, 0.1 if lost else 0.5, country=country)
    company.audit()
    assert "A group lost: country BR (sessions -13.5%)." in reason(company, "group")
    assert "treat users differently by country" in reason(company, "offers")
    [row] = json.loads(company.cli("gate", "fine", "--json").stdout)
    assert row["gate"] == "pass" and "smallest loss of a group" in row["reason"]

    company.settings["metrics"]["late"] = {"source": "stalled", "value": "1", "daily": True}
    company.add("stalled", unit_id=range(1, 14_000), day=day(2))
    company.audit()
    assert company.impact("fine", metric="sessions").gate == "inconclusive"
    assert reason(company, "fine").startswith("In doubt")


def test_one_change_in_twelve_metrics_is_one_story_led_by_the_clearest_or_the_primary(company):
    # The more that is added to each unit's total, the less clear the change.
    values = {f"m{n:02}": f"sessions + {12 - n} * mod(unit_id, 3) / 8.0" for n in range(12)}
    company.settings["metrics"] = {
        name: {"source": "activity", "value": value} for name, value in values.items()
    }
    for name in ("clearest", "primary"):
        company.simple(name, totals(), totals(shape=0.4))
    roles = ["primary" if name == "m03" else "guardrail" for name in values]
    company.add("experiment_metrics", experiment="primary", metric=list(values), role=roles)
    with MailServer() as server, pytest.MonkeyPatch.context() as patch:
        patch.setenv("INEQ_SMTP_URL", server.url)
        company.audit()

    impacts = company.view("impacts", experiment="clearest")
    clearest = impacts["metric"][(impacts["delta"] / impacts["std_error"]).astype(float).idxmax()]
    mails = sorted(server.mails, key=lambda mail: mail["Subject"])
    for mail, lead in zip(mails, (clearest, "m03"), strict=True):
        assert mail["Subject"].endswith(f"made {lead} more unequal")
        assert mail.text.count("more unequal") == 1
        assert "The same shows in 11 more metrics" in mail.text
    assert company.view("review_queue")["metric"].tolist() == [clearest, "m03"]
    assert company.cli("review", "show", "primary").stdout.count("more unequal") == 1


def test_a_file_gets_the_same_answer():
    control, treatment = ARMS["wider"]
    frame = pd.DataFrame({"arm": np.repeat(["control", "new"], UNITS), "x": [*control, *treatment]})
    result = ineq.compare(frame.assign(y=frame["x"]), variant="arm", metric=["x", "y"])
    assert result.gate[["variant", "gate"]].to_numpy().tolist() == [["new", "fail"]]
    for face in (" ".join(str(result).split()), result.to_html()):
        assert "fails the gate" in face and "The same shows in 1 more metric: y." in face


def test_plan_gives_the_textbook_units_and_the_day_that_brings_them(company):
    company.experiment("past")
    for number in range(1, 15):
        for variant in ("control", "treatment"):
            company.assign("past", variant, company.units(totals(units=200), on=number), on=number)
    company.settings["sources"] = {"units": False}
    company.save()
    [row] = json.loads(company.cli("plan", "--like", "past", "--detect", "0.012", "--json").stdout)

    x = totals(units=200)
    influence = x / x.mean() - x**0.8 / (0.8 * np.mean(x**0.8))
    variance = 4 * ((1 - oracle.atkinson(x, 0.2)) * influence).var()
    for prefix, level, change in (("", 0.03375 / 2, 0.012), ("gate_", 0.0375, 0.005)):
        units = variance * ((stats.norm.isf(level) + stats.norm.ppf(0.8)) / change) ** 2
        assert row[f"{prefix}units"] == approx(units, rel=0.01)
        assert row[f"{prefix}days"] == approx(np.ceil(units / 400), abs=1)
    assert row["days"] < 14 < row["gate_days"] and "extrapolated" in row["reason"]
    assert company.view("impacts").empty
    refused = company.cli("plan", "--like", "past", "--detect", "5")
    assert (refused.returncode, "--detect" in refused.stderr) == (2, True)
