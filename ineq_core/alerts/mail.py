"""Mail to an experiment's owner, or else to the fallback."""

import os
import smtplib
import ssl
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from email.header import Header
from email.message import EmailMessage
from email.utils import formatdate, make_msgid
from typing import Self
from urllib.parse import unquote, urlsplit

from ineq_core.alerts.channel import DeliveryFailed, NobodyToTell, Refused
from ineq_core.alerts.message import Message
from ineq_core.config import Project
from ineq_core.config.alerts import Alerts, addresses
from ineq_core.report.wording import one_line

TIMEOUT_SECONDS = 30
_PORTS = {"smtp": 25, "smtps": 465}
# A login is required; a mailbox is full. Other replies from 500 up are final.
_MENDABLE = (530, 552)


@dataclass(frozen=True)
class Server:
    host: str
    port: int
    tls: str
    """implicit; or, of STARTTLS: required, offered or off."""
    user: str
    password: str = field(repr=False)

    @classmethod
    def parse(cls, url: str) -> Self:
        with suppress(ValueError, KeyError):
            parts = urlsplit(url)
            user, password = unquote(parts.username or ""), unquote(parts.password or "")
            tls = {
                ("smtps", ""): "implicit",
                ("smtp", ""): "required" if user else "offered",
                ("smtp", "starttls=required"): "required",
                ("smtp", "starttls=off"): "off",
            }[parts.scheme, parts.query]
            # A path or a fragment means that the host is really part of the password.
            if parts.hostname and parts.path in ("", "/") and not parts.fragment:
                return cls(parts.hostname, parts.port or _PORTS[parts.scheme], tls, user, password)
        raise DeliveryFailed(
            "INEQ_SMTP_URL must look like smtp://host:port or smtps://user:password@host:port, "
            "with special characters percent-encoded. smtp:// may end in ?starttls=required or off."
        )

    @contextmanager
    def session(self) -> Iterator[smtplib.SMTP]:
        trust = ssl.create_default_context()
        smtp = (
            smtplib.SMTP_SSL(self.host, self.port, timeout=TIMEOUT_SECONDS, context=trust)
            if self.tls == "implicit"
            else smtplib.SMTP(self.host, self.port, timeout=TIMEOUT_SECONDS)
        )
        with closing(smtp):
            smtp.ehlo_or_helo_if_needed()
            if self.tls in ("required", "offered") and smtp.has_extn("starttls"):
                smtp.starttls(context=trust)
            elif self.tls == "required":
                raise DeliveryFailed(
                    "The mail server offers no STARTTLS, so nothing was sent to it. Use smtps://, "
                    "or add ?starttls=off to INEQ_SMTP_URL to allow clear text."
                )
            if self.user:
                smtp.login(self.user, self.password)
            yield smtp
            # The mail is accepted. A fault now must not get it sent twice.
            with suppress(OSError):
                smtp.quit()


class Mail:
    key = "mail"

    def __init__(self, url: str, settings: Alerts) -> None:
        self._url = url
        self._fallback = addresses(settings.fallback)
        self._sender = [*addresses(settings.sender), *self._fallback, "ineq@localhost"][0]

    def send(self, message: Message, told: Collection[str] = ()) -> list[str]:
        def post(recipients: list[str], text: str) -> list[str]:
            untold = [address for address in recipients if address not in told]
            return self.post(untold, message.subject, text) if untold else []

        if owners := addresses(message.owner):
            try:
                return post(owners, message.text())
            except Refused as refusal:
                an_owner_knows = {*refusal.reached, *told}.intersection(owners)
                if an_owner_knows or not (refusal.for_good and self._fallback):
                    raise
        if not self._fallback:
            whose = "It has no usable owner, and " if message.about_experiment else ""
            raise NobodyToTell(f"Not mailed. {whose}alerts.fallback is not set.")
        return post(self._fallback, _for_fallback(message).text())

    def post(
        self, recipients: list[str], subject: str, text: str, html: str | None = None
    ) -> list[str]:
        """Sends one mail, and returns its recipients. Raises `Refused` unless all got it."""
        mail = EmailMessage()
        # Set the usual way, an "encoded word" in a name would be decoded, line breaks included.
        subject = one_line(subject)
        charset = "ascii" if subject.isascii() and "=?" not in subject else "utf-8"
        mail.set_raw("Subject", Header(subject, charset, header_name="Subject").encode())
        mail["From"] = self._sender
        mail["To"] = ", ".join(recipients)
        mail["Date"] = formatdate(usegmt=True)
        mail["Message-ID"] = make_msgid(domain=self._sender.partition("@")[2])
        mail["Auto-Submitted"] = "auto-generated"
        mail.set_content(text, cte="quoted-printable")
        if html:
            mail.add_alternative(html, subtype="html", cte="quoted-printable")
        server = Server.parse(self._url)
        where = f"{server.host}:{server.port}"
        try:
            with server.session() as smtp:
                refused = smtp.send_message(mail, self._sender, recipients)
            reached = [address for address in recipients if address not in refused]
        except UnicodeError:
            raise DeliveryFailed(
                "INEQ_SMTP_URL needs a valid host name, and a login in ASCII."
            ) from None
        except smtplib.SMTPRecipientsRefused as error:
            refused, reached = error.recipients, []
        except smtplib.SMTPDataError as error:
            refused, reached = dict.fromkeys(recipients, (error.smtp_code, b"")), []
        except OSError as error:
            raise DeliveryFailed(f"Mail through {where} failed: {_cause(error)}.") from None
        if not refused:
            return reached
        replies = ", ".join(f"{address} ({code})" for address, (code, _) in refused.items())
        for_good = all(code >= 500 and code not in _MENDABLE for code, _ in refused.values())
        raise Refused(f"The mail server {where} refused the mail to {replies}.", reached, for_good)


def configured_mail(project: Project) -> Mail | None:
    """None without a server, and for an embedded project: the demo's owners are made up."""
    url = os.environ.get("INEQ_SMTP_URL", "").strip()
    return Mail(url, project.alerts) if url and not project.embedded else None


def _for_fallback(message: Message) -> Message:
    if not message.about_experiment:
        return message
    why = f"its owner, '{message.owner}', cannot be mailed" if message.owner else "it has no owner"
    note = f"You get this as the fallback address, because {why}."
    return replace(message, paragraphs=[*message.paragraphs, note])


def _cause(error: OSError) -> str:
    match error:
        case smtplib.SMTPAuthenticationError():
            return "it refused the login. Check the user and password in INEQ_SMTP_URL"
        case ssl.SSLCertVerificationError():
            return (
                f"its certificate is not trusted ({error.verify_message}). "
                "For a private authority, set SSL_CERT_FILE"
            )
    return one_line(error.strerror or str(error))[:300]
