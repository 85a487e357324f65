"""Buyers and sellers in one project, with ids that overlap."""

import numpy as np
import pytest
from pytest import approx

from ineq_core.config import parse_project
from ineq_core.errors import InputError
from ineq_core.steps.calibrate import calibrate
from tests import oracle
from tests.company import END, counts, day

SELLERS = 1000
LISTINGS = {"source": "listings", "value": "listed", "unit_type": "seller", "direction": "higher"}


def marketplace(company):
    """Returns the listings of control's, treatment's and the other sellers."""
    company.settings["metrics"]["listings"] = LISTINGS
    company.settings |= {
        "unit_type": "buyer",
        "attributes": ["country"],
        "unit_types": {"seller": {"units": "sellers", "attributes": ["tier"]}},
    }
    company.experiment("for_buyers", unit_type="Buyer")
    for seed, variant in enumerate(["control", "treatment"]):
        ids = company.units(counts(400, seed), country=np.resize(["DE", "FR"], 400))
        company.assign("for_buyers", variant, ids)

    ids, small = np.arange(3 * SELLERS) + 1, np.resize([True, False], 3 * SELLERS)
    arm = np.arange(3 * SELLERS) // SELLERS
    listed = (
        np.where(small, 1, 4) * (counts(3 * SELLERS, 5) + 5) * np.where(small & (arm == 1), 0.3, 1)
    )
    company.add("sellers", unit_id=ids, tier=np.where(small, "small", "large"))
    company.add("listings", unit_id=ids, day=END, listed=listed)
    company.experiment("for_sellers", unit_type="seller")
    for number, variant in enumerate(["control", "treatment"]):
        company.assign("for_sellers", variant, ids[arm == number])
    company.experiment("fee_waiver", {"all": 1}, control=None, unit_type="seller")
    company.add("offers", experiment="fee_waiver", unit_id=ids[~small], day=day(2), amount=1.0)
    company.add("offers", experiment="for_buyers", unit_id=range(1, 800, 3), day=day(2), amount=1.0)
    return listed.reshape(3, -1)


def test_each_experiment_has_its_own_kinds_metrics_site_and_groups(anywhere):
    control, treatment, rest = marketplace(anywhere)
    anywhere.experiment("for_couriers", unit_type="courier")
    anywhere.audit()

    assert anywhere.queue() == {
        "for_sellers": "increase",
        "fee_waiver": "disparity",
        "for_couriers": "data_quality",
    }
    assert "has buyer, seller" in anywhere.check("for_couriers", "metadata").detail
    buyers, sellers = anywhere.impact("for_buyers"), anywhere.impact("for_sellers")
    assert (buyers.metric, buyers.unit_type, buyers.verdict) == ("sessions", "buyer", "no_evidence")
    assert (sellers.metric, sellers.unit_type) == ("listings", "seller")
    assert buyers.sitewide_delta == approx(buyers.delta, abs=1e-3)
    assert sellers.delta == approx(oracle.compare([[control, treatment]], 0.2)["delta"])
    assert sellers.sitewide_delta == approx(
        oracle.compare([[control, treatment]], 0.2, rest)["delta"]
    )

    def attributes(view):
        return set(map(tuple, anywhere.view(view)[["experiment", "attribute"]].to_numpy()))

    assert attributes("groups") == {("for_buyers", "country"), ("for_sellers", "tier")}
    assert attributes("fairness") == {("for_buyers", "country"), ("fee_waiver", "tier")}
    for name in ("for_buyers", "for_sellers", "fee_waiver"):
        assert all(anywhere.view("checks", experiment=name)["passed"]), name
    [analysis] = anywhere.view("deep_dives")["analysis"]
    assert (analysis["breakdowns"][0]["title"], analysis["delta"]["value"]) == (
        "tier",
        approx(sellers.delta),
    )


def test_the_faces_speak_of_sellers_and_calibration_keeps_to_one_kind(company):
    control, treatment, _ = marketplace(company)
    company.audit()

    shown = company.cli("review", "show", "for_sellers").stdout
    assert "sellers whose tier is small" in " ".join(shown.split())
    assert "user" not in shown
    for name in ("for_sellers", "fee_waiver"):
        company.cli("report", "--experiment", name, "--output", "report.html")
        page = (company.folder / "report.html").read_text().partition("<body")[2]
        assert ("sellers" in page, " user" in page.lower()) == (True, False)
    with company.workspace() as workspace:
        [own] = calibrate(workspace, END, repeats=100).rows
        [other] = calibrate(workspace, experiment="for_sellers", repeats=100).rows
    assert (own.metric, own.population, other.metric) == ("sessions", 800, "listings")
    assert other.atkinson == approx(oracle.atkinson(np.r_[control, treatment], 0.2))


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"unit_types": {"sellers": {}}}, "'seller', which unit_types lacks. Did you mean"),
        ({"unit_types": {"seller": {}, "user": {}}}, "the project's own"),
        (
            {"metrics": {"a": LISTINGS, "b": {"source": "listings", "value": "1"}}},
            "one source, and so one unit_id",
        ),
        (
            {"attributes": ["country"], "fairness": {"crossed": [["country", "tier"]]}},
            "country × tier",
        ),
    ],
)
def test_a_project_that_mixes_kinds_is_refused(settings, cause):
    base = {"metrics": {"a": LISTINGS}, "unit_types": {"seller": {"attributes": ["tier"]}}}
    with pytest.raises(InputError, match=cause):
        parse_project(base | settings)


def test_the_trend_takes_each_metric_over_its_own_site_and_by_its_own_rules(company):
    listed = marketplace(company).ravel()
    company.add("listings", unit_id=1, day=END, listed=-listed[0] - 1)
    company.settings["metrics"]["worst"] = LISTINGS | {"aggregate": "max", "direction": "lower"}
    company.add("sellers", unit_id=range(10_000, 10_500), tier="small")
    company.save()
    assert company.cli("trend", "--from", day(9), "--to", day(15)).returncode == 0

    rows = company.sql("select metric, n, atkinson from ineq.site_trend where grain = 'week'")
    found = {metric: (n, index) for metric, n, index in rows.to_numpy()}
    assert found["sessions"][0] == 800
    assert found["listings"] == (3500, approx(oracle.atkinson([*listed[1:], *[0] * 501], 0.2)))
    assert found["worst"] == (3000, approx(oracle.atkinson(listed, -0.2)))
