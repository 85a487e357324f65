import pytest

from tests.alerts.servers import MailServer, Webhook


@pytest.fixture
def smtp(monkeypatch):
    with MailServer() as server:
        monkeypatch.setenv("INEQ_SMTP_URL", server.url)
        yield server


@pytest.fixture
def webhook(monkeypatch):
    with Webhook() as server:
        monkeypatch.setenv("INEQ_CHANNEL_URLS", server.url)
        yield server
