"""Campaigns, which have offers and no control."""

import numpy as np
from pytest import approx

from tests.company import END, counts, day

UNITS = 1200


def shop(company):
    company.settings["attributes"] = ["country"]
    country = np.resize(["DE", "FR"], UNITS)
    ids = np.array(company.units(counts(UNITS), country=country, joined_on=day(-50)))
    company.experiment("test")
    company.assign("test", "control", ids[: UNITS // 2])
    company.assign("test", "treatment", ids[UNITS // 2 :])
    return ids, country == "FR"


def campaign(company, name, recipients, on=2, **columns):
    company.experiment(name, {"everyone": 1}, control=None, **columns)
    company.add("offers", experiment=name, unit_id=recipients, day=day(on), amount=5.0)


def test_a_weekly_campaign_is_queued_for_a_disparity_and_a_fair_one_is_not(anywhere):
    ids, french = shop(anywhere)
    anywhere.units([0] * 40, country="DE", joined_on=day(20))
    draws = np.random.default_rng(0).random(UNITS)
    campaign(anywhere, "weekly", ids[draws < np.where(french, 0.1, 0.5)], 9, start_date=day(8))
    anywhere.add("experiments", experiment="weekly", start_date=day(1), end_date=day(7))
    anywhere.add("offers", experiment="weekly", unit_id=ids[french], day=day(3), amount=5.0)
    campaign(anywhere, "fair", ids[draws < 0.3])
    campaign(anywhere, "listed", ids[:400][draws[:400] < 0.5])
    anywhere.assign("listed", "everyone", ids[:400])
    campaign(anywhere, "unsent", [])
    campaign(anywhere, "half_declared", ids[:400])
    anywhere.assign("half_declared", "everyone", ids[:400])
    anywhere.assign("half_declared", "holdout", ids[400:800])
    anywhere.audit()

    assert anywhere.queue() == {"weekly": "disparity", "half_declared": "data_quality"}
    verdicts = anywhere.sql("select experiment, verdict, units from ineq.audits order by 1")
    assert verdicts.to_numpy().tolist() == [
        ["fair", "no_evidence", UNITS],
        ["half_declared", "data_quality", 0],
        ["listed", "no_evidence", 400],
        ["test", "no_evidence", UNITS],
        ["unsent", "not_audited", UNITS],
        ["weekly", "disparity", UNITS],
    ]
    assert "'holdout'" in anywhere.check("half_declared", "metadata").detail
    assert set(anywhere.view("impacts")["experiment"]) <= {"test", "half_declared"}
    assert all(anywhere.view("checks", experiment="weekly")["passed"])
    [row] = anywhere.view(
        "fairness", experiment="weekly", index_name="FDPA", group_name="FR"
    ).itertuples()
    got = draws < np.where(french, 0.1, 0.5)
    assert (row.n, row.value) == (UNITS / 2, approx(got[french].mean() / got.mean()))


def test_a_run_of_campaigns_alone_shows_in_every_face(company):
    ids, french = shop(company)
    company.rows["experiments"].clear()
    campaign(company, "coupons", ids[~french])
    company.add("offers", experiment="flash_sale", unit_id=ids, day=END, amount=1.0)
    company.audit()

    [(detail,)] = company.sql("select detail from ineq.source_faults").to_numpy()
    assert "'flash_sale' (1,200 offers)" in detail
    assert company.cli("report", "--output", "report.html").returncode == 0
    page = (company.folder / "report.html").read_text()
    assert "treat users differently by country" in page
    assert "A campaign has no control, so it has no gate" in page
    for command in ("gate", "dive"):
        refused = company.cli(command, "coupons")
        assert (refused.returncode, "is a campaign" in refused.stderr) == (2, True)

    campaign(company, "flash_sale", [])
    company.audit()
    assert company.sql("select * from ineq.source_faults").empty
