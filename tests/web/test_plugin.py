"""The app inside the real Airflow API server, under a path prefix."""

import re
from contextlib import ExitStack

import pytest
import yaml

from ineq_core.deploy.airflow import Airflow
from ineq_core.deploy.servers import api_server
from ineq_core.web.app import ROUTERS
from tests.alerts.servers import MailServer
from tests.stories import FALLBACK
from tests.web.shop import address, decision, listed

ROUTES = [
    (method, "/ineq" + address("feed", route.path.format(view="impacts")))
    for router in ROUTERS
    for route in router.routes
    for method in route.methods
]


@pytest.fixture(scope="module")
def shop(audited, copy_of):
    with copy_of(audited) as company:
        yield company


@pytest.fixture(scope="module")
def server(shop):
    airflow = Airflow(shop.folder / "airflow", shop.config, AIRFLOW_CONN_INEQ_WAREHOUSE=shop.url)
    users = {"editor": "user", "second": "user", "reader": "viewer"}
    with api_server(airflow, users, prefix="/data/airflow") as running:
        yield running


def signed_in(server, user):
    return {"Cookie": f"_token={server.token(user)}"}


def changes(shop, name):
    return shop.view("review_history", experiment=name).query("changed_by != 'ineq'")


def test_every_route_refuses_an_anonymous_request(shop, server):
    assert len(ROUTES) > 10
    for method, path in ROUTES:
        answer = server.request(method, path, data=decision() if method == "POST" else None)
        assert answer.status_code == 401, path
        assert "owner@example.com" not in answer.text
    assert server.request("GET", "/ineq/", headers={"Cookie": "_token=x"}).status_code == 403
    assert server.request("GET", "/ineq/openapi.json").status_code == 404
    assert changes(shop, "feed").empty


def test_a_viewer_reads_everything_and_writes_nothing(shop, server):
    headers = signed_in(server, "reader")
    for method, path in ROUTES:
        form = decision() if method == "POST" else None
        answer = server.request(method, path, headers=headers, data=form)
        assert answer.status_code == (200 if method == "GET" else 403), path
    assert "feed" in listed(server.request("GET", "/ineq/", headers=headers))
    assert (
        "Save review" not in server.request("GET", f"/ineq{address('feed')}", headers=headers).text
    )
    assert changes(shop, "feed").empty


def test_an_editors_cookie_is_no_use_to_another_site(shop, server):
    headers = signed_in(server, "editor") | {"Origin": "https://example.com"}
    answer = server.request("POST", f"/ineq{address('cuts')}", headers=headers, data=decision())
    assert answer.status_code == 403
    assert changes(shop, "cuts").empty


def sign_in(page, server, user):
    page.get_by_role("link", name="Sign in to Airflow").click()
    page.locator("input[name=username]").fill(user)
    page.locator("input[name=password]").fill(server.passwords[user])
    page.locator("button[type=submit]").click()
    page.get_by_role("heading", name="Review", exact=True).wait_for()


def test_an_owner_follows_a_delivered_mail_and_outlasts_an_expired_login(shop, server, page):
    settings = yaml.safe_load(shop.config.read_text())
    settings["alerts"]["review_url"] = f"{server.url}/ineq"
    (shop.folder / "mailing.yaml").write_text(yaml.safe_dump(settings))
    shop.sql("update ineq.outbox set state = 'pending', queued_at = now()")
    with MailServer() as smtp:
        shop.cli("alerts", "send", "--config", "mailing.yaml", INEQ_SMTP_URL=smtp.url)
    [mail] = [each for each in smtp.mails if "tips" in each["Subject"]]
    page.goto(re.search(r"The review: (\S+)", mail.text)[1])
    sign_in(page, server, "editor")
    assert page.locator("h1").inner_text() == "tips"

    page.get_by_label("What did you learn?").fill("Tips help newcomers.")
    page.context.clear_cookies()
    page.get_by_role("button", name="Save review").click()
    assert page.get_by_label("Your note").input_value() == "Tips help newcomers."
    sign_in(page, server, "editor")
    page.get_by_role("button", name="Save review").click()
    page.get_by_role("status").wait_for()
    [change] = changes(shop, "tips").itertuples()
    assert (change.changed_by, change.new_value) == ("editor", "Tips help newcomers.")


@pytest.fixture
def page_of(browser, server):
    """Gives a user's own browser, signed in."""
    with ExitStack() as stack:

        def page_of(user):
            context = stack.enter_context(browser.new_context())
            context.set_default_timeout(120_000)
            page = context.new_page()
            page.goto(f"{server.url}/ineq{address('coupons')}")
            sign_in(page, server, user)
            return page

        yield page_of


def test_two_reviewers_keep_both_their_notes_and_a_viewer_has_no_form(shop, page_of):
    first, second, reader = map(page_of, ("editor", "second", "reader"))
    assert reader.get_by_label("Status").is_disabled()
    assert reader.get_by_role("button", name=re.compile("Save|dive")).count() == 0
    first.get_by_label("Status").select_option("contacted")
    for page, note, role in ((first, "One.", "status"), (second, "Two.", "alert")):
        page.get_by_label("What did you learn?").fill(note)
        page.get_by_role("button", name="Save review").click()
        page.get_by_role(role).wait_for()
    second.get_by_role("button", name="Save review").click()
    second.get_by_role("status").wait_for()
    saved = changes(shop, "coupons")[["changed_by", "new_value"]].to_numpy().tolist()
    assert saved == [["editor", "contacted"], ["editor", "One."], ["second", "Two."]]


def test_from_airflows_menu_reload_and_back_work_and_there_is_a_way_home(server, page_of):
    page = page_of("reader")
    page.goto(f"{server.url}/ineq")
    page.get_by_role("link", name="Back to Airflow").click()
    page.get_by_role("button", name="Browse").click()
    with page.context.expect_page() as opened:
        page.locator("a").filter(has_text="Inequality").first.click()
    app = opened.value
    app.get_by_role("cell").get_by_role("link", name="feed").click()
    app.wait_for_url(re.compile("name=feed"))
    app.reload()
    assert app.locator("h1").inner_text() == "feed"
    app.go_back()
    assert app.locator("h1").inner_text() == "Review queue"


def test_the_monthly_dag_mails_the_month_before(server):
    with MailServer() as smtp:
        server.airflow.environment["INEQ_SMTP_URL"] = smtp.url
        server.airflow.run("dags", "test", "inequality_digest", "2026-04-04")
    [mail] = smtp.mails
    assert (mail["Subject"], mail.recipients) == (
        "[ineq] Inequality digest, March 2026",
        [FALLBACK],
    )
    assert "Largest increases\n1. feed" in mail.text
