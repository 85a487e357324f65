"""A group's loss, from the sources to the queue, the mail and the pages."""

import csv
import io

import numpy as np
from pytest import approx

from tests.company import END, day
from tests.stories import audit_days, decide, keep_fresh, review
from tests.web.shop import words

USUAL = np.tile([6.0, 8, 10, 12, 14], 20)
SIZES = {"BR": 1, "DE": 3, "US": 4}


def feed(company, **factors):
    """The ids of each country's treated units. Their totals are its factor times the usual."""
    keep_fresh(company)
    company.settings["attributes"] = ["country"]
    company.settings["thresholds"] = {"min_delta": 1, "min_sitewide_delta": 1}
    company.experiment("feed", end_date=day(20))
    treated = {}
    for country, size in SIZES.items():
        for variant, factor in (("control", 1), ("treatment", factors.get(country, 1))):
            treated[country] = company.units(np.tile(USUAL, size) * factor, on=1, country=country)
            company.assign("feed", variant, treated[country])
    return treated


def earn(company, ids, number, factor):
    sessions = np.tile(USUAL, len(ids) // len(USUAL)) * factor
    company.add("activity", unit_id=ids, day=day(number), sessions=sessions)


def test_a_loss_is_told_once_by_every_face(company, smtp):
    feed(company, BR=0.7)
    company.settings["metrics"]["visits"] = {"source": "activity", "value": "sessions + 2"}
    audit_days(company, 7, 8)
    row = review(company, "feed")
    assert (row.kind, row.subject, row.lift) == ("group_loss", "country: BR", approx(-0.3))
    [mail] = smtp.mails
    headline = "'treatment' left behind users whose country is BR: their sessions fell by 30.0%"
    assert headline in mail["Subject"]
    assert "also found a loss in visits (-25.0%)" in mail.text and "Atkinson" not in mail.text
    assert headline in " ".join(company.cli("review", "show", "feed").stdout.split())
    assert headline in company.cli("run", "--as-of", day(8)).stdout
    company.cli("report")
    assert headline in words((company.folder / "ineq-report.html").read_text())
    exported = csv.DictReader(io.StringIO(company.cli("export", "groups").stdout))
    lost = {(row["metric"], row["group_name"]) for row in exported if row["verdict"] == "loss"}
    assert lost == {("sessions", "BR"), ("visits", "BR")}


def test_another_group_is_news_and_a_loss_that_ends_is_cleared(company, smtp):
    treated = feed(company, BR=0.7)
    earn(company, treated["DE"], 10, -0.3)
    earn(company, treated["BR"], 18, 0.3)
    audit_days(company, 7)
    decide(company, "feed", status="resolved")
    audit_days(company, 14)
    assert review(company, "feed").status == "new"
    assert "country is DE" in smtp.mails[1]["Subject"]
    audit_days(company, 20)
    findings = company.view("findings").set_index("subject")["holds"].to_dict()
    assert (findings, len(smtp.mails)) == ({"country: BR": False, "country: DE": True}, 2)
    assert (
        "The loss flagged in country: BR no longer" in company.cli("review", "show", "feed").stdout
    )


def test_a_ramp_with_new_users_on_any_engine(anywhere):
    """Pooled over the phases, whose users differ, treatment would look far worse everywhere."""
    anywhere.experiment("ramp", {"control": 3, "treatment": 1})
    anywhere.weights("ramp", {"control": 1, "treatment": 3}, valid_from=day(8))
    for on, level, sizes in ((1, 4, (3, 1)), (8, 1, (1, 3))):
        for variant, size in zip(("control", "treatment"), sizes, strict=True):
            for joined in (-30, 1):
                factor = 0.75 if (variant, joined) == ("treatment", 1) else 1
                ids = anywhere.units(np.tile(USUAL, size) * level * factor, joined_on=day(joined))
                anywhere.assign("ramp", variant, ids, on)
    anywhere.audit(END)
    rows = anywhere.view("groups", attribute="joined_on").set_index("group_name")
    assert rows["verdict"].to_dict() == {"new": "loss", "existing": "no_evidence"}
    assert rows.loc["new", ["lift", "rest_lift"]].tolist() == approx([-0.25, 0], abs=1e-9)


def test_attributes_that_cannot_be_read_are_no_pass(company):
    feed(company)
    company.settings["sources"] = {
        "units": "select unit_id, cast(country as integer) as country from units"
    }
    audit_days(company, 14)
    [row] = company.view("groups").itertuples()
    assert (row.group_name, row.verdict) == ("(all)", "not_audited")
    assert row.reason.startswith("The attributes could not be read")
    assert company.sql("select verdict from ineq.audits")["verdict"].tolist() == ["not_audited"]
