"""A restart makes a finding news again. Another rule, or a corrected date, does not."""

import numpy as np
import pytest

from tests.company import day
from tests.stories import SAME, WIDER, audit_days, backfill_days, decide, review, story
from tests.web.shop import words


def restart(company, arms, number, totals):
    """The same units again from this day, when they stand at SAME and `totals`."""
    company.rows["experiments"][0] |= {"start_date": day(number), "end_date": day(20)}
    for variant, ids, values in zip(("control", "treatment"), arms, (SAME, totals), strict=True):
        company.assign("feed", variant, ids, on=number)
        company.add("activity", unit_id=ids, day=day(number), sessions=np.tile(values, 100) * 1.0)


@pytest.mark.parametrize("at_once", [True, False])
def test_a_finding_in_a_later_run_is_queued_and_mailed_once_more(company, smtp, at_once):
    arms = story(company, "feed", end_date=day(4))
    audit_days(company, 4)
    decide(company, "feed", status="resolved")
    restart(company, arms, 8, WIDER if at_once else SAME)
    if not at_once:
        company.add("activity", unit_id=arms[1], day=day(11), sessions=[-8.0, 8.0] * 100)
        audit_days(company, 10)
        assert (review(company, "feed").status, len(smtp.mails)) == ("resolved", 1)
    audit_days(company, 11)
    assert (review(company, "feed").status, len(smtp.mails)) == ("new", 2)

    decide(company, "feed", status="resolved")
    audit_days(company, 12)
    company.rows["experiments"][0] |= {"start_date": day(1), "end_date": day(4)}
    backfill_days(company, 4)
    assert (review(company, "feed").status, len(smtp.mails)) == ("resolved", 2)


def test_a_corrected_start_is_no_restart(company, smtp):
    story(company, "feed", start_date=day(0))
    audit_days(company, 4)
    company.rows["experiments"][0]["start_date"] = day(1)
    audit_days(company, 5)
    assert (review(company, "feed").as_of, len(smtp.mails)) == (day(5), 1)


def test_a_change_of_rule_mails_nobody_twice_and_every_face_names_it(company, smtp):
    def audit_under(rule, number):
        company.settings["window"] = rule
        audit_days(company, number)

    story(company, "feed")
    audit_under("calendar", 3)
    decide(company, "feed", status="resolved")
    audit_under("exposure", 4)

    [mail] = smtp.mails
    assert "counted over the whole calendar window" in mail.text
    assert review(company, "feed").status == "resolved"
    assert company.cli("report").returncode == 0
    for said in (
        company.cli("review", "show", "feed").stdout,
        company.cli("digest").stdout,
        (company.folder / "ineq-report.html").read_text(),
    ):
        assert "counted from their first exposure" in words(said)
