"""The review form in Chromium: what is typed is saved once, and never lost."""

import pytest

from benchmarks.pages import TOKEN
from tests.stories import decide, review
from tests.web.shop import address, decision

MINE = {
    "Status": "investigating",
    "Was this effect intended?": "false",
    "Kind of change": "ranking",
    "What did you learn?": "Hard won.\nTwo lines.",
}


@pytest.fixture
def typed(app, page):
    page.goto(f"{app.base_url}{address('feed')}")
    for label, value in MINE.items():
        field = page.get_by_label(label)
        (field.select_option if label in list(MINE)[:2] else field.fill)(value)
    return page


def fields(page):
    return {label: page.get_by_label(label).input_value() for label in MINE}


def save(page):
    with page.expect_navigation():
        page.get_by_role("button", name="Save review").click()


def notes(shop):
    return shop.view("review_history", field="note")["new_value"].tolist()


def test_a_refusal_keeps_all_my_fields_and_a_colleagues_too(shop, typed):
    decide(shop, "feed", "colleague", status="contacted", owner="new@example.com")
    save(typed)
    alert = typed.get_by_role("alert").inner_text()
    assert "has changed since you opened it" in alert and "Status: contacted" in alert
    assert (fields(typed), review(shop, "feed").status) == (MINE, "contacted")

    typed.get_by_label("Kind of change").evaluate("field => field.value = 'x'.repeat(101)")
    save(typed)
    assert "100" in typed.get_by_role("alert").inner_text()
    assert fields(typed) == MINE | {"Kind of change": "x" * 101}

    typed.get_by_label("Kind of change").fill("ranking")
    save(typed)
    assert "Saved" in typed.get_by_role("status").inner_text()
    row = review(shop, "feed")
    assert (row.status, row.intended, row.intervention) == ("investigating", False, "ranking")
    assert (row.owner, len(notes(shop))) == ("new@example.com", 1)


def test_a_double_click_and_back_save_once_and_the_address_is_plain(shop, app, typed):
    # The first of two clicks reaches the server, and the browser drops its answer.
    sent = typed.evaluate(
        "Object.fromEntries(new FormData(document.querySelector('#review form')))"
    )
    sent["note"] = sent["note"].replace("\n", "\r\n")
    app.post(address("feed"), data=sent)
    save(typed)
    assert "Saved" in typed.get_by_role("status").inner_text()
    assert typed.get_by_label("What did you learn?").input_value() == ""
    assert typed.url == f"{app.base_url}{address('feed')}#review"
    reader = typed.context.new_page()
    reader.goto(typed.url)
    assert reader.get_by_role("status").count() == 0

    typed.go_back()
    typed.get_by_label("What did you learn?").fill(MINE["What did you learn?"])
    typed.get_by_label("Status").select_option("resolved")
    save(typed)
    assert "Saved" in typed.get_by_role("status").inner_text()
    assert (review(shop, "feed").status, len(notes(shop))) == ("resolved", 1)


def test_typing_survives_a_link_and_an_expired_login(shop, app, typed):
    typed.get_by_label("Audit as of").select_option(index=1)
    with typed.expect_navigation():
        typed.get_by_role("button", name="Show").click()
    assert fields(typed) == MINE
    assert typed.get_by_text("you have not saved").is_visible()

    typed.context.clear_cookies()
    save(typed)
    assert typed.get_by_label("Your note").input_value() == MINE["What did you learn?"]
    typed.get_by_label("Token").fill(TOKEN)
    with typed.expect_navigation():
        typed.get_by_role("button", name="Continue").click()
    assert (fields(typed), notes(shop)) == (MINE, [])
    save(typed)
    typed.reload()
    assert len(notes(shop)) == 1
    assert typed.get_by_label("What did you learn?").input_value() == ""


def test_without_the_script_a_stale_form_is_refused_and_kept(shop, app):
    app.post(address("feed"), data=decision(status="contacted"))
    answer = app.post(address("feed"), data=decision(note="Hard won."))
    assert answer.status_code == 400
    assert "Hard won.</textarea>" in answer.text and '"resolved" selected' in answer.text
    assert review(shop, "feed").status == "contacted"
