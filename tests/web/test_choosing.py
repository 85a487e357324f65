"""A result that the reader chose stays chosen, and never borrows another's numbers."""

import html
import re

import numpy as np
import pytest

from tests.company import Company, counts, day
from tests.web.shop import address, client_of, words

CHOICE = {"segment": "app", "variant": "treatment", "metric": "visits", "epsilon": 0.5}


@pytest.fixture(scope="module")
def segmented(new_database, tmp_path_factory):
    """`sessions` is flagged in the whole and in both segments, and `visits` nowhere."""
    company = Company(new_database(), tmp_path_factory.mktemp("segments"))
    company.settings["metrics"]["visits"] = {"source": "visits", "value": "visits"}
    company.settings |= {"epsilon": [0.2, 0.5], "attributes": ["plan"]}
    company.experiment("feed", {"control": 100, "treatment": 100, "late": 1})
    for seed, segment in enumerate(("app", "web")):
        for variant, values in (("control", [10, 20]), ("treatment", [2, 28])):
            noisy = np.tile(values, 200) + counts(400, seed) % 2
            ids = company.units(noisy, on=2, plan=["free", "paid"] * 200)
            company.assign("feed", variant, ids, segment=segment)
            company.add("visits", unit_id=ids, day=day(2), visits=counts(400, seed))
    company.assign("feed", "late", company.units([5] * 8, on=2, plan="free"), segment="app")
    for table, column in (("activity", "sessions"), ("visits", "visits")):
        company.add(table, unit_id=0, day=[day(n) for n in range(1, 15)], **{column: 1.0})
    company.audit(day(7))
    company.audit(save=False)
    return company


@pytest.fixture
def app(segmented, copy_of):
    with copy_of(segmented) as company, client_of(company) as client:
        yield client


def card(answer, opening):
    return words("<" + re.search(rf"{opening}.*?</section>", answer.text, re.S)[0])


def test_an_unflagged_choice_leaves_the_flags_next_step_and_a_way_back(app):
    answer = app.get(address("feed", **CHOICE))
    verdict = card(answer, 'class="card verdict')
    assert (
        "made sessions more unequal" in verdict and "What next? Before you roll it out" in verdict
    )
    assert '<a href="/experiment?name=feed">Back to this result' in answer.text
    assert "no evidence that 'treatment' changed inequality in visits" in card(
        answer, 'id="chosen"'
    )
    assert "Nothing to do" not in answer.text


def test_a_choice_follows_to_another_day_and_into_the_report(app, page):
    heading = "Your choice: visits in app, at epsilon 0.5"
    page.goto(f"{app.base_url}{address('feed')}")
    page.get_by_label("What did you learn?").fill("Half a thought")
    page.get_by_role("row").filter(has_text="treatment · epsilon 0.5").get_by_role(
        "link", name="visits in app"
    ).click()
    page.get_by_label("Audit as of").select_option(str(day(7)))
    page.get_by_role("button", name="Show").click()
    page.get_by_text("This is an earlier audit").wait_for()
    assert page.locator("#chosen h2").inner_text() == heading
    assert page.get_by_label("What did you learn?").input_value() == "Half a thought"
    for link in ("Report", "See the newest"):
        url = page.get_by_role("link", name=link).get_attribute("href")
        assert heading in words(app.get(url).text)


@pytest.mark.parametrize("path", ["/experiment", "/experiment/report.html"])
def test_an_unknown_choice_is_named(app, path):
    for column, value in {
        "metric": "vists",
        "segment": "tv",
        "variant": "b",
        "epsilon": 0.3,
    }.items():
        answer = app.get(address("feed", path, **CHOICE | {column: value}))
        assert answer.status_code == 404
        assert f"no result with the {column} '{value}'" in words(answer.text)


def test_a_segment_gets_its_dive_and_anothers_dive_is_labelled(app):
    def dive(**query):
        return app.get(address("feed", **CHOICE | query))

    assert "There is no deep dive into visits in app" in words(dive(as_of=day(7)).text)
    for shown, label in (
        ({"as_of": day(7)}, None),
        ({"epsilon": 0.2}, "as of 7 Mar 2026, at epsilon 0.5"),
    ):
        before = dive(**shown)
        assert not label or f"no deep dive of its own. These figures are {label}" in words(
            before.text
        )
        action = html.unescape(re.search(r'action="(/experiment/dive[^"]*)', before.text)[1])
        after = card(app.post(action, follow_redirects=True), 'id="dive"')
        assert "in visits in app" in after and "By plan" in after
        assert "of its own" not in after
    assert "These figures are at epsilon 0.2" in words(dive().text)
    assert "of its own" not in app.get(address("feed")).text


def test_an_unaudited_result_names_its_arm_and_its_cause(app):
    text = card(app.get(address("feed", variant="late", segment="(all)")), 'id="chosen"')
    assert "was not audited for 'late'" in text
    assert "each arm needs 100. This treatment has 8, and control has 400" in text
