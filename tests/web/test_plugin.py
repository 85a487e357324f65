"""The app inside the real Airflow API server."""

import re

import pytest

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
    with api_server(airflow, {"editor": "user", "reader": "viewer"}) as running:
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


def test_an_editor_signs_in_from_a_link_and_reviews_in_airflows_frame(shop, server, page):
    page.goto(f"{server.url}/ineq{address('tips')}")
    page.get_by_role("link", name="Sign in to Airflow").click()
    page.locator("input[name=username]").fill("editor")
    page.locator("input[name=password]").fill(server.passwords["editor"])
    page.locator("button[type=submit]").click()
    page.get_by_role("heading", name="tips", exact=True).wait_for()

    page.goto(server.url)
    page.get_by_role("link", name=re.compile("Inequality")).first.click()
    frame = page.frame_locator("iframe")
    frame.get_by_role("cell").get_by_role("link", name="tips").click()
    frame.get_by_label("Status").select_option("investigating")
    frame.get_by_role("button", name="Save review").click()
    frame.get_by_role("status").wait_for()
    [change] = changes(shop, "tips").itertuples()
    assert (change.changed_by, change.new_value) == ("editor", "investigating")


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
