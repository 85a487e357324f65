"""The sentences, against figures worked out from the units' values."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from ineq_core import compare
from ineq_core.report.wording import counting, read_impact
from ineq_core.stories import shown_audits
from tests.company import END, Company, counts

ARMS = {
    "wider": ([10, 20] * 200, [2, 28] * 200),
    "narrower": ([2, 28] * 200, [14, 16] * 200),
    "poorer": ([2, 28] * 200, [5, 6] * 200),
    "converts": ([0, 0, 0, 1] * 200, [0, 0, 1, 1] * 200),
    "middle": ([10, 20] * 500, [15, 20] * 500),
    "same": (counts(400), counts(400, seed=1)),
    "tiny": (counts(20), counts(20)),
}


@pytest.fixture(scope="module")
def rows(new_database, tmp_path_factory):
    company = Company(new_database(), tmp_path_factory.mktemp("wording"))
    for name, arms in ARMS.items():
        company.simple(name, *arms)
    company.units([1] * 8000)
    company.audit()
    with company.workspace() as workspace, workspace.database.transaction() as connection:
        audits = shown_audits(connection, workspace.project, END)
    return {audit.experiment: audit.ranked[0] for audit in audits}


def index(values, epsilon=0.2):
    values = np.array(values, float)
    return 1 - np.mean(values ** (1 - epsilon)) ** (1 / (1 - epsilon)) / values.mean()


def test_an_increase_says_how_much_what_it_is_worth_and_what_drives_it(rows):
    before, after = map(index, ARMS["wider"])
    reading = read_impact(rows["wider"])

    assert reading.headline == "'treatment' made sessions more unequal."
    assert f"from {before:.3f} to {after:.3f} ({after - before:+.3f};" in reading.text
    assert f"losing {(after - before) / (1 - before):.1%} of the total of sessions" in reading.text
    assert "a wider gap between heavy and light users" in reading.text
    assert "did not clearly move (+0.0%)" in reading.text
    assert (reading.tone, "which users gained" in reading.next_step) == ("bad", True)


def test_a_decrease_is_good_news_only_if_users_did_not_lose(rows):
    good, lost = read_impact(rows["narrower"]), read_impact(rows["poorer"])
    before, after = (np.mean(arm) * (1 - index(arm)) for arm in ARMS["poorer"])

    assert (good.tone, lost.tone) == ("good", "bad")
    assert good.headline.startswith("Good news")
    assert lost.headline.endswith("the gap closed because users lost.")
    assert f"{1 - after / before:.1%} worse off" in lost.text


def test_a_change_in_who_is_active_is_named(rows):
    assert (
        "any sessions at all, which went from 25.0% to 50.0%" in read_impact(rows["converts"]).text
    )


def test_a_site_wide_increase_leads_and_spoils_the_good_news(rows):
    assert read_impact(rows["middle"]).headline.endswith("more unequal across the site.")
    within = read_impact(rows["middle"], "within")
    assert within.headline.endswith("less unequal, but more unequal across the site.")
    assert within.tone == "bad"


def test_not_audited_never_reads_as_a_pass(rows):
    same, tiny = read_impact(rows["same"]), read_impact(rows["tiny"])
    assert (same.tone, tiny.tone) == ("neutral", "unknown")
    assert same.headline.startswith("There is no evidence")
    assert "Too few units" in tiny.text
    assert "not a pass" in tiny.text


@pytest.mark.parametrize("name", ARMS)
def test_a_lone_file_has_no_site_no_review_and_no_window(name):
    control, treatment = ARMS[name]
    variant = ["control"] * len(control) + ["treatment"] * len(treatment)
    result = compare({"v": variant, "x": [*control, *treatment]}, variant="v", metric="x")
    assert not any(word in repr(result) for word in ("nan", "None", "site", "counted"))
    assert not any(word in result.to_html() for word in ("the review", "are counted"))


def test_each_rule_is_named_where_it_holds(rows):
    exposure, calendar = (
        replace(rows["same"], window_rule=rule, metric=metric)
        for rule, metric in (("exposure", "clicks"), ("calendar", "visits"))
    )
    [alone] = counting([("a", exposure), ("b", exposure)])
    assert alone.startswith("Users are counted from their first exposure")
    assert "not at the site's level" in alone

    first, second = counting([("a", exposure), ("a", calendar)])
    assert first == f"clicks: {alone}"
    assert second.startswith("visits: Users are counted over the whole calendar window")
    assert "site" not in second
    mixed = counting([("a", exposure), ("b", exposure), ("b", calendar)])
    assert [each.partition(":")[0] for each in mixed] == ["a, b (clicks)", "b (visits)"]


def test_it_loads_no_heavy_library():
    code = "import sys, ineq_core.report.wording; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
