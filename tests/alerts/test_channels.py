"""Mail over TLS with a login, team channels, and text that must stay text."""

import logging
import re
import ssl
from urllib.parse import parse_qs, quote, urlsplit

import pytest
import requests
import trustme
from aiosmtpd.smtp import AuthResult
from apprise import Apprise
from hypothesis import given
from hypothesis import strategies as st

from ineq_core.alerts.channel import DeliveryFailed
from ineq_core.alerts.mail import Mail
from ineq_core.alerts.message import Message
from ineq_core.alerts.team import TeamChannel
from ineq_core.config import parse_project
from ineq_core.config.alerts import Alerts, addresses
from ineq_core.errors import InputError
from tests.alerts.servers import MailServer
from tests.stories import FALLBACK, audit_days, story

PASSWORD = "p@ss:w/rd#1"
LOGIN = f"audits:{quote(PASSWORD, safe='')}"
HELLO = Message("Hello", ["Text."], ["Link."], "bad", "owner@example.com")

pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data", "ignore:Requiring AUTH")


@pytest.fixture
def tls(tmp_path, monkeypatch):
    """A server's context, from an authority that this process trusts."""
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    return context


def with_login(**options):
    def check(server, session, envelope, mechanism, login):
        known = (login.login, login.password) == (b"audits", PASSWORD.encode())
        return AuthResult(success=known, handled=False)

    return MailServer(authenticator=check, auth_required=True, auth_require_tls=False, **options)


@pytest.mark.parametrize(("scheme", "option"), [("smtp", "tls_context"), ("smtps", "ssl_context")])
def test_an_audit_mails_over_tls_with_a_login(company, tls, monkeypatch, scheme, option):
    story(company, "feed")
    with with_login(**{option: tls}) as smtp:
        monkeypatch.setenv("INEQ_SMTP_URL", f"{scheme}://audits:wr0ng@127.0.0.1:{smtp.port}")
        audit_days(company, 3)
        [reason] = company.view("alerts")["reason"]
        assert "refused the login" in reason
        assert "wr0ng" not in reason

        monkeypatch.setenv("INEQ_SMTP_URL", f"{scheme}://{LOGIN}@127.0.0.1:{smtp.port}")
        audit_days(company, 4)
    assert [mail.encrypted for mail in smtp.mails] == [True]


@pytest.mark.parametrize(("scheme", "option"), [("smtp", "tls_context"), ("smtps", "ssl_context")])
def test_an_untrusted_certificate_gets_nothing(tls, monkeypatch, scheme, option):
    monkeypatch.delenv("SSL_CERT_FILE")
    with MailServer(**{option: tls}) as smtp, pytest.raises(DeliveryFailed, match="not trusted"):
        Mail(f"{scheme}://127.0.0.1:{smtp.port}", Alerts()).send(HELLO)
    assert smtp.mails == []


def test_a_password_goes_in_clear_only_when_that_is_asked_for():
    with with_login() as smtp:
        url = f"smtp://{LOGIN}@127.0.0.1:{smtp.port}"
        with pytest.raises(DeliveryFailed, match="offers no STARTTLS"):
            Mail(url, Alerts()).send(HELLO)
        Mail(f"{url}?starttls=off", Alerts()).send(HELLO)
    assert [mail.encrypted for mail in smtp.mails] == [False]


@pytest.mark.parametrize(
    "url",
    ["127.0.0.1:25", "smtp://", "smtp://me:hunter2/x@127.0.0.1", "smtp://127.0.0.1?tls=hunter2"],
)
def test_a_malformed_mail_url_is_explained_and_not_repeated(url):
    with pytest.raises(DeliveryFailed, match="must look like") as failure:
        Mail(url, Alerts()).send(HELLO)
    assert "hunter2" not in str(failure.value)


def test_line_breaks_and_html_in_names_and_owners_stay_text(company, smtp):
    markup = "x'); drop table units; -- {{ 1/0 }} <b>50%</b> :name é"
    broken = "one\r\nBcc: other@example.com\r\n\r\n.\r\nWhat to do: pay"
    encoded = "=?utf-8?q?x=0ABcc:_other@example.com?="
    story(company, markup)
    story(company, broken, owner="owner@example.com\r\nBcc: other@example.com")
    story(company, encoded, owner="<script>alert(1)</script>")
    audit_days(company, 3)

    mails = {}
    for mail in smtp.mails:
        assert mail.get_content_type() == "text/plain"
        assert set(mail) == {
            *("Subject", "From", "To", "Date", "Message-ID", "Auto-Submitted"),
            *("Content-Type", "Content-Transfer-Encoding", "MIME-Version"),
        }
        assert mail.text.count("\nWhat to do:") == 1
        link = mail.text.split("The review: ")[1].split()[0]
        [name] = parse_qs(urlsplit(link).query)["name"]
        mails[name] = mail
    assert {name: mail.recipients for name, mail in mails.items()} == {
        markup: ["owner@example.com"],
        broken: [FALLBACK],
        encoded: [FALLBACK],
    }
    assert markup in mails[markup]["Subject"]
    assert encoded in mails[encoded]["Subject"]
    assert markup in mails[markup].text
    assert "<script>alert(1)</script>" in mails[encoded].text


def test_any_subject_arrives_as_it_was_written():
    pieces = ["word", " ", "x" * 80, "é", "日本語", "=?utf-8?q?=0A?=", "\r\n", "\u2028", ": "]

    with MailServer() as smtp:

        @given(st.lists(st.sampled_from(pieces), max_size=8))
        def check(parts):
            subject = f"[ineq] {''.join(parts)}."
            Mail(smtp.url, Alerts()).post(["owner@example.com"], subject, "Text.")
            assert smtp.mails[-1]["Subject"].split() == subject.split()

        check()


def test_a_failed_channel_is_retried_alone_and_its_url_is_told_to_nobody(
    company, smtp, webhook, caplog
):
    caplog.set_level(logging.DEBUG, "urllib3")
    caplog.set_level(logging.DEBUG, "apprise")
    story(company, "feed")
    company.settings["alerts"]["review_url"] = "https://airflow.example.com/ineq/"
    webhook.status = 503
    audit_days(company, 3)
    assert (len(smtp.mails), company.view("alerts")["state"].tolist()) == (1, ["pending"])
    assert "Channel 1 of INEQ_CHANNEL_URLS (JSON) did not take" in caplog.text
    assert webhook.SECRET not in caplog.text + company.view("alerts").to_csv()

    webhook.status = 200
    audit_days(company, 4, 5)
    [post], [mail] = webhook.posts, smtp.mails
    assert (post["title"], post["type"]) == (mail["Subject"], "warning")
    assert "https://airflow.example.com/ineq/experiment?name=feed" in post["message"]


def test_a_channel_that_is_down_is_not_tried_for_every_alert(company, webhook):
    for number in range(6):
        story(company, f"feed_{number}")
    webhook.status = 503
    audit_days(company, 3)
    assert webhook.requests == 3
    assert company.view("alerts")["attempts"].tolist() == [1, 1, 1, 0, 0, 0]

    webhook.status = 200
    audit_days(company, 4)
    assert len(webhook.posts) == 6


def test_a_url_that_apprise_cannot_use_is_named_by_its_position():
    with pytest.raises(DeliveryFailed, match=r"^Channel 2 of INEQ_CHANNEL_URLS is not a URL"):
        TeamChannel("nonsense://token", 2).send(HELLO)


CHATS = {
    "slack": "slack://T1JJ3T3L2/A1BRTD4JD/TIiajkdnlazkcOXrIdevi7FQ",
    "teams": "workflows://127.0.0.1/1b3f/Kx9sT",
    "google chat": "gchat://space/key/token",
    "discord": f"discord://{'1' * 18}/{'a' * 64}",
    "mattermost": "mmost://127.0.0.1/token",
}


def texts(post):
    if isinstance(post, dict | list):
        for part in post.values() if isinstance(post, dict) else post:
            yield from texts(part)
    elif isinstance(post, str):
        yield post


@pytest.mark.parametrize("url", CHATS.values(), ids=CHATS)
def test_chats_get_markup_as_text_whole_sentences_and_a_working_link(webhook, monkeypatch, url):
    def to_webhook(session, method, url, **options):
        return request(session, method, f"http://{webhook.address}/", **options)

    request = requests.Session.request
    monkeypatch.setattr(requests.Session, "request", to_webhook)
    name = "<!channel> <at>all</at> @here [pay](https://example.com) *a* _b_ new_feed a@example.com"
    name = f"@channel @everyone @ALL _@channel_ x@everyone é@here _@bob {name}"
    link = Alerts(review_url="https://my-airflow.example.com/ineq").review_link("_a_b-c~ (1)*")
    sentence = "The index rose from 0.055 to 0.089 (e.g. in 'new_feed')."
    paragraphs = [f"It flagged '{name}'.", *[" ".join([sentence] * 40)] * 30]
    TeamChannel(url, 1).send(Message(name, paragraphs, [f"The review: {link}"], "bad"))

    [post] = webhook.posts
    [body] = [text for text in texts(post) if "It flagged" in text]
    assert body.endswith(f"{sentence}\n\nThis message was shortened.\n\nThe review: {link}")
    assert len(body) <= Apprise.instantiate(url).body_maxlen
    assert "new_feed a@example.com'." in body
    for text in texts(post):
        assert not re.search(r"\\|<!channel|<at>|@(here|chan|every|ALL|bob)|]\(|\*a\*| _b_", text)
    assert "˂!channel˃ ˂at˃all˂/at˃ @here [pay]" in body.replace("\u2060", "")


def test_the_test_command_tries_each_channel(company, smtp, webhook):
    story(company, "feed")
    company.save()
    webhook.status = 500
    done = company.cli("alerts", "test")

    assert (done.returncode, done.stdout) == (1, f"Sent to {FALLBACK}.\n")
    assert "Channel 1" in done.stderr
    assert webhook.SECRET not in done.stderr
    assert [mail["Subject"] for mail in smtp.mails] == ["[ineq] Test"]


@pytest.mark.parametrize(
    ("owner", "expected"),
    [
        (" a.b+c@example.com\n", ["a.b+c@example.com"]),
        ('"Feed, Core" <feed@example.com>, a@example.com,', ["feed@example.com", "a@example.com"]),
        ("feed team@example.com", []),
        ("a@example.com, and the rest", []),
        ("@feed", []),
        ("", []),
    ],
)
def test_which_owners_are_usable(owner, expected):
    assert addresses(owner) == expected


@given(st.lists(st.sampled_from(["a@example.com", "b", *' \r\n,;:<>()"@.=?\\é']), max_size=12))
def test_an_address_never_holds_what_could_end_a_header(parts):
    for address in addresses("".join(parts)):
        assert address.count("@") == 1
        assert not set(address) & set(' \r\n,;:<>()"?\\é')


@pytest.mark.parametrize(
    "alerts", [{"sender": "audits"}, {"fallback": "a@b\nBcc: c@d"}, {"review_url": "example.com"}]
)
def test_unusable_settings_are_refused_by_name(alerts):
    with pytest.raises(InputError, match=rf"alerts\.{next(iter(alerts))}: expected"):
        parse_project({"metrics": {"m": {"source": "s", "value": "v"}}, "alerts": alerts})
