"""Runs write a review's evidence, people write its decisions, and neither undoes the other."""

import json
from concurrent.futures import ThreadPoolExecutor
from itertools import permutations

import pytest

from ineq_core.errors import InputError
from tests.company import day
from tests.stories import (
    NARROWER,
    SAME,
    UNUSABLE,
    WIDER,
    audit_days,
    backfill_days,
    decide,
    review,
    story,
)


def history(company, name):
    rows = company.view("review_history", experiment=name)
    return list(rows[["changed_by", "field", "old_value", "new_value"]].itertuples(False, None))


def test_no_rerun_or_backfill_overwrites_a_persons_work(company):
    story(company, "feed")
    audit_days(company, 5)
    decide(company, "feed", "ranking-team", status="contacted", note="Asked.")
    work = {"status": "resolved", "owner": "new@example.com", "intended": True}
    decide(company, "feed", **work, intervention=" Feed  Ranking", note="Planned.")
    company.rows["experiments"][0]["owner"] = "renamed@example.com"
    audit_days(company, 5, 6)
    backfill_days(company, 3, 6)

    row = review(company, "feed")
    assert {name: getattr(row, name) for name in work} == work
    assert (row.intervention, row.notes) == ("feed ranking", "Asked.\n\nPlanned.")
    assert (row.first_flagged, row.as_of, row.updated_by) == (day(3), day(6), "analyst")
    assert history(company, "feed") == [
        ("ineq", "status", None, "new"),
        ("ranking-team", "status", "new", "contacted"),
        ("ranking-team", "note", None, "Asked."),
        ("analyst", "status", "contacted", "resolved"),
        ("analyst", "owner", "owner@example.com", "new@example.com"),
        ("analyst", "intended", None, "true"),
        ("analyst", "intervention", None, "feed ranking"),
        ("analyst", "note", None, "Planned."),
    ]
    assert decide(company, "feed", owner="")["owner"] == "renamed@example.com"


def test_the_headline_is_that_of_the_newest_audit(company):
    company.simple("middle", [10] * 500 + [20] * 500, [15] * 500 + [20] * 500)
    company.units([1] * 8000)
    company.audit()

    row = review(company, "middle")
    assert (row.kind, row.scope, row.metric, row.holds) == (
        "increase",
        "sitewide",
        "sessions",
        True,
    )
    assert (row.delta, row.sitewide_delta, row.impact, row.lift) == pytest.approx(
        (-0.009334506, 0.007949603, 0.007949603, 17.5 / 15 - 1), abs=1e-9
    )


@pytest.mark.parametrize("order", list(permutations([3, 5, 7])))
def test_the_order_of_the_days_does_not_matter(company, order):
    story(company, "faded", {1: WIDER, 5: SAME})
    story(company, "late", {1: SAME, 5: WIDER})
    story(company, "turned", {1: WIDER, 7: NARROWER})
    story(company, "unknown", {1: WIDER, 7: UNUSABLE})
    backfill_days(company, *order)

    columns = ["experiment", "kind", "holds", "first_flagged", "as_of"]
    assert company.view("review_queue")[columns].to_numpy().tolist() == [
        ["faded", "increase", False, day(3), day(7)],
        ["late", "increase", True, day(5), day(7)],
        ["turned", "decrease", True, day(3), day(7)],
        ["unknown", "increase", True, day(3), day(5)],
    ]


def test_only_a_new_or_reversed_finding_reopens_a_closed_review(company):
    story(company, "flicker", {1: WIDER, 4: SAME, 5: WIDER})
    story(company, "reversed", {1: WIDER, 5: NARROWER})
    story(company, "in_hand", {1: WIDER, 5: NARROWER})
    audit_days(company, 3)
    decide(company, "flicker", status="dismissed")
    decide(company, "reversed", status="resolved", note="Fine.")
    decide(company, "in_hand", status="investigating")
    audit_days(company, 4, 5)

    assert company.view("review_queue")["status"].tolist() == ["dismissed", "investigating", "new"]
    assert history(company, "reversed")[-1] == ("ineq", "status", "resolved", "new")
    assert review(company, "reversed").notes == "Fine."

    company.settings["metrics"]["visits"] = {"source": "activity", "value": "sessions"}
    backfill_days(company, 3)
    assert review(company, "flicker").status == "dismissed"
    audit_days(company, 6)
    assert review(company, "flicker").status == "new"


def test_a_mended_fault_no_longer_holds(company):
    story(company, "skewed", {1: SAME}, weights={"control": 9, "treatment": 1})
    audit_days(company, 5)
    assert (review(company, "skewed").kind, review(company, "skewed").holds) == (
        "data_quality",
        True,
    )

    company.rows["variants"][0]["weight"] = 1
    audit_days(company, 5)
    assert review(company, "skewed").holds is False


def test_changes_made_at_once_are_all_kept_and_a_stale_form_is_refused(company):
    story(company, "feed")
    audit_days(company, 3)
    notes = [f"Note {number}." for number in range(6)]
    with ThreadPoolExecutor(len(notes)) as pool:
        list(pool.map(lambda note: decide(company, "feed", note=note), notes))
    assert sorted(review(company, "feed").notes.split("\n\n")) == notes

    with pytest.raises(InputError, match="changed since you opened it"):
        decide(company, "feed", revision=0, status="dismissed")
    assert decide(company, "feed", revision=6, status="new", intended="")["revision"] == 6
    for bad in ({"status": "done"}, {"note": "a\0"}, {"note": "a" * 20_001}, {"kind": "decrease"}):
        with pytest.raises(InputError, match=f"not changed. {next(iter(bad))}: "):
            decide(company, "feed", **bad)


def test_list_show_and_set_from_the_command_line(company):
    name = "x'); drop table units; -- [red]50%[/red] \x1b[2J"
    story(company, name)
    story(company, "feed", {1: NARROWER})
    audit_days(company, 3)

    options = ["--status", "contacted", "--note", "Sent :smile:", "--intended", "no", "--by", "me"]
    assert company.cli("review", "set", name, *options).returncode == 0
    listed = company.cli("review", "list").stdout
    assert listed.index("[red]50%[/red]") < listed.index("feed")
    assert "Alerts not sent: 2." in listed
    shown = company.cli("review", "show", name).stdout
    for text in ("more unequal", "me  status: new → contacted", "Sent :smile:", "unsent: No chan"):
        assert text in shown
    assert "\x1b" not in listed + shown

    [row] = json.loads(company.cli("review", "list", "--status", "contacted", "--json").stdout)
    assert (row["experiment"], row["intended"], row["as_of"]) == (name, False, str(day(3)))
    assert len(json.loads(company.cli("alerts", "list", "--unsent", "--json").stdout)) == 2

    unknown = company.cli("review", "set", "fede", "--status", "resolved")
    assert (unknown.returncode, unknown.stdout) == (2, "")
    assert "Did you mean 'feed'?" in unknown.stderr
