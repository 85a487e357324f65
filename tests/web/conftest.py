"""One audited company, copies of it, the app and a real browser."""

import os
import secrets
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright
from sqlalchemy import make_url

from tests.company import Company, day
from tests.web.shop import client_of, populate


@pytest.fixture(scope="session")
def audited(new_database, tmp_path_factory):
    company = Company(new_database(), tmp_path_factory.mktemp("shop"))
    populate(company)
    company.audit(day(7), backfill=True)
    company.audit(save=False)
    return company


@pytest.fixture(scope="session")
def copy_of(server_url, tmp_path_factory):
    """Gives a company that a test may change."""

    @contextmanager
    def copy(company):
        folder, name = tmp_path_factory.mktemp("copy"), f"copy_{secrets.token_hex(6)}"
        original = make_url(company.url).database
        server = Company(server_url, folder)
        server.sql(f"create database {name} template {original}")
        shutil.copy(company.config, folder)
        yield Company(company.url.replace(original, name), folder)
        server.sql(f"drop database {name} with (force)")

    return copy


@pytest.fixture
def shop(audited, copy_of):
    with copy_of(audited) as company:
        yield company


@pytest.fixture
def app(shop):
    with client_of(shop) as client:
        yield client


@pytest.fixture
def empty_app(company):
    company.save()
    with client_of(company) as client:
        yield client


@pytest.fixture(scope="module")
def browser():
    """The Chromium on PATH, or else the one from `playwright install chromium`."""
    installed = shutil.which("chromium") or shutil.which("google-chrome")
    with sync_playwright() as playwright:
        present = installed or Path(playwright.chromium.executable_path).exists()
        if not present and not os.environ.get("CI"):
            pytest.skip("No Chromium: put it on PATH, or run `playwright install chromium`.")
        yield playwright.chromium.launch(executable_path=installed)


@pytest.fixture
def page(browser, request):
    """It has the cookie of the test's app."""
    with browser.new_context() as context:
        context.set_default_timeout(120_000)
        for fixture in {"app", "empty_app"} & set(request.fixturenames):
            client = request.getfixturevalue(fixture)
            [(name, value)] = client.cookies.items()
            context.add_cookies([{"name": name, "value": value, "url": str(client.base_url)}])
        yield context.new_page()
