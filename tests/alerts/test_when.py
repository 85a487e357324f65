"""Who is told, and how often. Every mail here reaches a real SMTP server."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from threading import Barrier

import pytest

from ineq_core.steps.alerts import send_alerts
from ineq_core.steps.pipeline import run_audit
from ineq_core.steps.publish import publish
from tests.alerts.servers import MailServer
from tests.company import day
from tests.stories import (
    FALLBACK,
    NARROWER,
    POORER,
    SAME,
    UNUSABLE,
    WIDER,
    audit_days,
    backfill_days,
    decide,
    keep_fresh,
    load_daily,
    prepare,
    review,
    story,
)


def states(company):
    return company.view("alerts")["state"].tolist()


def test_a_finding_that_persists_over_five_daily_runs_is_mailed_once(company, smtp):
    story(company, "feed")
    story(company, "quiet", {1: SAME})
    audit_days(company, 3, 4, 5, 6, 7)

    assert company.view("impacts", experiment="feed")["verdict"].tolist() == ["increase"] * 5
    [mail] = smtp.mails
    assert mail.recipients == ["owner@example.com"]
    assert mail["From"] == "audits@example.com"
    assert mail["Subject"] == "[ineq] feed: 'treatment' made sessions more unequal"
    assert "/experiment?name=feed\n" in mail.text
    [alert] = company.view("alerts").itertuples()
    assert (alert.state, alert.as_of, alert.recipients) == ("sent", day(3), mail.recipients)


def test_a_backfill_queues_and_tells_nobody_until_a_daily_run_sees_the_finding(company, smtp):
    story(company, "long_over", end_date=day(5))
    story(company, "just_over", end_date=day(14))
    company.experiment("never_launched", end_date=day(5))
    company.save()
    done = company.cli("backfill", "--from", day(1), "--to", day(14))

    assert done.returncode == 0, done.stderr
    assert company.queue() == {"just_over": "increase", "long_over": "increase"}
    assert (smtp.mails, states(company)) == ([], [])

    audit_days(company, 15)
    mail, notice = smtp.mails
    assert "assignments" in notice["Subject"]  # in doubt, never_launched is audited again
    assert "just_over" in mail["Subject"]


def test_the_pending_alert_arrives_after_an_outage(company, smtp):
    story(company, "feed", end_date=day(3))
    smtp.stop()
    audit_days(company, 3, 4)
    [alert] = company.view("alerts").itertuples()
    assert (alert.state, alert.attempts) == ("pending", 2)
    assert "Connection refused" in alert.reason

    smtp.start()
    backfill_days(company, 3)
    assert smtp.mails == []
    audit_days(company, 10, 11)  # by now the experiment is no longer audited
    assert (len(smtp.mails), states(company)) == (1, ["sent"])


def test_a_run_without_the_channel_in_its_environment_keeps_the_retry(company, smtp, monkeypatch):
    story(company, "feed", end_date=day(3))
    smtp.stop()
    audit_days(company, 3)
    with monkeypatch.context() as shell:
        shell.delenv("INEQ_SMTP_URL")
        audit_days(company, 10)
    smtp.start()
    audit_days(company, 11)
    assert len(smtp.mails) == 1


def test_retries_end_visibly(company, smtp):
    story(company, "feed", end_date=day(3))
    smtp.stop()
    audit_days(company, 3)
    company.sql("update ineq.outbox set queued_at = queued_at - interval '15 days'")
    smtp.start()
    audit_days(company, 18)

    [alert] = company.view("alerts").itertuples()
    assert (smtp.mails, alert.state) == ([], "unsent")
    assert alert.reason.startswith("Given up after 14 days.")


def test_a_channel_configured_later_gets_only_what_a_run_still_sees(company, monkeypatch):
    story(company, "stale", end_date=day(3))
    story(company, "running")
    audit_days(company, 3, 4)
    assert states(company) == ["unsent", "unsent"]
    assert "INEQ_SMTP_URL" in company.view("alerts")["reason"][0]

    with MailServer() as smtp:
        monkeypatch.setenv("INEQ_SMTP_URL", smtp.url)
        audit_days(company, 10)
    [mail] = smtp.mails
    assert f"as of {day(10)} flagged the experiment 'running'" in mail.text
    assert company.view("alerts", experiment="stale")["state"].tolist() == ["unsent"]


def test_flicker_is_not_news_but_a_reversal_is(company, smtp):
    story(company, "flicker", {1: WIDER, 4: SAME, 5: WIDER, 6: UNUSABLE, 7: WIDER})
    story(company, "reversal", {1: WIDER, 5: NARROWER, 7: WIDER})
    story(company, "soured", {1: NARROWER, 4: POORER, 5: NARROWER, 6: POORER})
    audit_days(company, 3, 4, 5, 6, 7)

    def subjects(name):
        told = (mail["Subject"].split(": ", 1) for mail in smtp.mails)
        return [text for about, text in told if about == f"[ineq] {name}"]

    more, less = (f"'treatment' made sessions {way} unequal" for way in ("more", "less"))
    assert subjects("flicker") == [more]
    assert subjects("reversal") == [more, f"Good news: {less}", more]
    assert subjects("soured") == [
        f"Good news: {less}",
        f"{less}, but the gap closed because users lost",
    ]


def test_many_findings_make_one_message_and_a_new_metric_another(company, smtp):
    story(company, "feed")
    metric = company.settings["metrics"]["sessions"]
    company.settings["metrics"] |= {f"copy_{n}": dict(metric) for n in range(6)}
    audit_days(company, 3)
    [mail] = smtp.mails
    assert mail.text.count("more unequal") == 1
    assert "The same shows in 6 more metrics" in mail.text

    company.settings["epsilon"] = [0.2, 0.5]
    audit_days(company, 4)
    assert len(smtp.mails) == 1

    company.settings["metrics"]["visits"] = dict(metric)
    audit_days(company, 5)
    assert [mail.text.count("more unequal") for mail in smtp.mails] == [1, 1]
    assert "visits" in smtp.mails[1]["Subject"]


def test_what_lapses_or_is_closed_during_an_outage_is_withdrawn(company, smtp):
    story(company, "lapsed", {1: WIDER, 4: SAME, 5: WIDER})
    story(company, "closed")
    smtp.stop()
    audit_days(company, 3)
    decide(company, "closed", status="dismissed")
    smtp.start()
    audit_days(company, 4)
    assert (smtp.mails, states(company)) == ([], ["withdrawn", "withdrawn"])

    audit_days(company, 5)
    [mail] = smtp.mails
    assert "lapsed" in mail["Subject"]


def test_mail_goes_to_the_owner_or_else_the_fallback(company, smtp):
    owners = {
        "nobody": None,
        "a_name": "Growth team",
        "left": "left@example.com",
        "two": "Feed <feed@example.com>; ads@example.com",
        "handed_over": "first@example.com",
    }
    for name, owner in owners.items():
        story(company, name, owner=owner)
    smtp.refuse["left@example.com"] = "550 No such user"
    backfill_days(company, 3)
    decide(company, "handed_over", owner="second@example.com")
    audit_days(company, 4)

    assert {mail["Subject"].split()[1]: mail.recipients for mail in smtp.mails} == {
        "nobody:": [FALLBACK],
        "a_name:": [FALLBACK],
        "left:": [FALLBACK],
        "two:": ["feed@example.com", "ads@example.com"],
        "handed_over:": ["second@example.com"],
    }
    assert "its owner, 'Growth team', cannot be mailed" in smtp.mails[0].text


def test_one_mailbox_that_is_full_or_missing_holds_up_no_other(company, smtp):
    story(company, "a_full", owner="full@example.com")
    story(company, "b_nobody", owner=None)
    story(company, "c_fine")
    del company.settings["alerts"]["fallback"]
    smtp.refuse["full@example.com"] = "452 Mailbox full"
    audit_days(company, 3)

    assert states(company) == ["pending", "unsent", "sent"]
    assert "alerts.fallback is not set" in company.view("alerts")["reason"][1]


@pytest.mark.parametrize("in_the_end", [None, "550 No such user"])
def test_an_owner_who_is_put_off_is_retried_alone(company, smtp, in_the_end):
    story(company, "feed", owner="first@example.com, second@example.com")
    smtp.refuse["second@example.com"] = "451 Try again later"
    audit_days(company, 3, 4)
    assert states(company) == ["pending"]
    assert "second@example.com (451)" in company.view("alerts")["reason"][0]

    smtp.refuse = {"second@example.com": in_the_end} if in_the_end else {}
    audit_days(company, 5, 6)
    [alert] = company.view("alerts").itertuples()
    reached = ["first@example.com"] + ["second@example.com"] * (not in_the_end)
    assert [mail.recipients for mail in smtp.mails] == [[address] for address in reached]
    assert (alert.state, alert.recipients) == ("sent", reached)
    assert "(550)" in alert.reason if in_the_end else alert.reason is None


@pytest.mark.parametrize(("reply", "state"), [("550 Unknown", "unsent"), ("451 Later", "pending")])
def test_refused_owners_with_no_fallback_hold_up_no_other(company, smtp, reply, state):
    for number in range(4):
        story(company, f"feed_{number}", owner="left@example.com")
    story(company, "search")
    del company.settings["alerts"]["fallback"]
    smtp.refuse["left@example.com"] = reply
    audit_days(company, 3)

    assert states(company) == [state] * 4 + ["sent"]
    assert f"left@example.com ({reply[:3]})" in company.view("alerts")["reason"][0]


def test_a_message_that_is_refused_for_good_is_unsent_at_once(company, smtp):
    story(company, "feed")
    smtp.refuse_text = "550 Looks like spam"
    audit_days(company, 3)
    assert states(company) == ["unsent"]
    assert f"{FALLBACK} (550)" in company.view("alerts")["reason"][0]


def test_a_stale_source_is_one_notice_to_the_fallback_until_it_ends(company, smtp):
    load_daily(company, [1, 2, 3, 7])
    for name in ("first", "second"):
        story(company, name, {1: SAME}, owner=f"{name}@example.com")
    audit_days(company, 3, 4, 5, 6)

    [mail] = smtp.mails
    assert mail.recipients == [FALLBACK]
    assert f"The freshness check failed for first, second. No rows for {day(4)}" in mail.text
    assert company.queue() == {}

    audit_days(company, 7, 8)
    assert [f"as of {day(8)}" in mail.text for mail in smtp.mails] == [False, True]


def test_a_fault_that_doubles_is_told_again(company, smtp):
    story(company, "fine", {1: SAME})
    for start in (3, 4, 5):
        company.experiment(f"empty_{start}", start_date=day(start))
    audit_days(company, 3, 4, 5)
    assert ["empty_3, empty_4." in mail.text for mail in smtp.mails] == [False, True]


def test_a_data_quality_finding_goes_to_its_owner(company, smtp):
    story(company, "skewed", {1: SAME}, weights={"control": 9, "treatment": 1})
    audit_days(company, 3, 4)

    [mail] = smtp.mails
    assert mail.recipients == ["owner@example.com"]
    assert "did not get their planned shares" in mail["Subject"]
    assert "control 200 (50.0%, declared 90.0%)" in mail.text


def test_a_disparity_is_mailed_once_and_lapses_when_offers_even_out(company, smtp):
    keep_fresh(company)
    company.settings["attributes"] = ["region"]
    company.experiment("coupons")
    for variant in ("control", "treatment"):
        for region in ("north", "south"):
            ids = company.units(SAME * 200, on=1, region=region)
            company.assign("coupons", variant, ids)
            late = (variant, region) == ("treatment", "south")
            offers = {"experiment": "coupons", "amount": 5.0}
            company.add("offers", unit_id=ids[:40], day=day(1), **offers)
            company.add("offers", unit_id=ids[40:300], day=day(5 if late else 1), **offers)
    audit_days(company, 3, 4)

    [mail] = smtp.mails
    assert mail["Subject"].endswith("Offers in 'treatment' treat users differently by region")
    assert "south" in mail.text
    assert (review(company, "coupons").kind, review(company, "coupons").holds) == (
        "disparity",
        True,
    )

    audit_days(company, 5)
    assert (review(company, "coupons").holds, len(smtp.mails)) == (False, 1)


def test_an_alert_that_cannot_be_worded_holds_up_no_other(company, smtp):
    story(company, "damaged", end_date=day(3))
    story(company, "sound", end_date=day(3))
    smtp.stop()
    audit_days(company, 3)
    company.sql("update ineq.tracked_findings set evidence = '{}' where experiment = 'damaged'")
    smtp.start()
    done = company.cli("alerts", "send")

    assert (done.returncode, states(company)) == (1, ["pending", "sent"])
    assert "Alerts still pending: 1. Sent: 1." in done.stderr


def test_an_embedded_project_such_as_the_demo_tells_nobody(company, smtp, webhook):
    story(company, "feed")
    company.save()
    with company.workspace() as workspace:
        embedded = workspace.project.model_copy(update={"embedded": True})
        run_audit(replace(workspace, project=embedded), day(3))

    assert (smtp.mails, webhook.requests, states(company)) == ([], 0, ["unsent"])


def test_two_concurrent_runs_leave_one_set_of_results_and_one_alert(company, smtp, webhook):
    story(company, "feed")
    company.save()
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda _: company.cli("run", "--as-of", day(5)), range(2)))

    assert [run.returncode for run in runs] == [0, 0], [run.stderr for run in runs]
    assert len(company.view("impacts")) == len(company.view("review_history")) == 1
    assert (len(smtp.mails), len(webhook.posts), states(company)) == (1, 1, ["sent"])


def test_runs_that_publish_and_send_at_the_same_instant_alert_once(company, smtp):
    names = [f"feed_{n}" for n in range(8)]
    for name in names:
        story(company, name)
    company.save()
    days = [5, 5, 4, 6]
    together = Barrier(len(days), timeout=300)

    def finish(run_key):
        with company.workspace() as workspace:
            together.wait()
            publish(workspace, run_key)
            send_alerts(workspace)

    with ThreadPoolExecutor(len(days)) as pool:
        list(pool.map(finish, [prepare(company, number) for number in days]))

    assert sorted(mail["Subject"].split()[1] for mail in smtp.mails) == [f"{n}:" for n in names]
    assert set(company.view("review_queue")["as_of"]) == {day(6)}
