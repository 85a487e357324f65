"""`ineq serve` answers only to those who have its token."""

import os
import sys

import httpx

from benchmarks.pages import TOKEN
from ineq_core.config.alerts import Alerts
from tests.web.shop import AWKWARD, PAGES, address, decision, started


def test_without_the_token_nothing_is_shown_or_saved(shop, app):
    [name] = app.cookies
    for given in ({}, {"token": ""}, {"token": "wrong é"}):
        with httpx.Client(base_url=app.base_url, trust_env=False, cookies={name: "old"}) as other:
            answers = [other.get(httpx.URL(path).copy_merge_params(given)) for path in PAGES]
            answers.append(other.post(address("feed", **given), data=decision()))
        assert {answer.status_code for answer in answers} == {403}
        assert not any(each.cookies or "About feed" in each.text for each in answers)
    assert shop.view("review_queue", experiment="feed")["status"].tolist() == ["new"]

    saved = httpx.post(
        f"{app.base_url}{address('feed', token=TOKEN)}", data=decision(), trust_env=False
    )
    assert saved.status_code == 303 and "HttpOnly" in saved.headers["set-cookie"]
    assert shop.view("review_queue", experiment="feed")["status"].tolist() == ["resolved"]
    assert TOKEN not in app.get("/", params={"token": TOKEN}).text


def test_a_link_in_a_mail_asks_for_the_token_once(app, browser):
    link = Alerts(review_url=str(app.base_url)).review_link
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(link(AWKWARD))
        for token, then in (("wrong", "not this server's token"), (TOKEN, "Save review")):
            page.get_by_label("Token").fill(token)
            page.get_by_role("button", name="Continue").click()
            page.get_by_text(then).wait_for()
        assert page.locator("h1").inner_text() == AWKWARD

        body = f'<a href="{link("feed")}">The review</a>'
        page.route("**/mail", lambda route: route.fulfill(content_type="text/html", body=body))
        page.goto(f"http://localhost:{app.base_url.port}/mail")
        page.get_by_role("link").click()
        page.get_by_text("Save review").wait_for()


def test_the_token_is_new_at_each_start_unless_it_is_set(shop):
    command = [sys.executable, "-m", "ineq_core", "serve", "--port", "0"]
    tokens = []
    for chosen in ("", "", 'my own; "é"&'):
        settings = os.environ | {"INEQ_WAREHOUSE_URL": shop.url, "INEQ_SERVE_TOKEN": chosen}
        with (
            started(command, cwd=shop.folder, env=settings) as (_, url),
            httpx.Client(trust_env=False, timeout=120) as client,
        ):
            bare = url.partition("?")[0]
            assert [client.get(each).status_code for each in (bare, url, bare)] == [403, 200, 200]
            tokens.append(httpx.URL(url).params["token"])
    assert tokens[0] != tokens[1] and len(tokens[0]) >= 32 and tokens[2] == chosen
