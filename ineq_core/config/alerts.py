"""The `alerts` section of the project file."""

import re
from datetime import date
from email.utils import getaddresses
from typing import Annotated
from urllib.parse import urlencode

from pydantic import AfterValidator, Field

from ineq_core.config.section import Section

_ADDRESS = re.compile(r"[\w%'+=&#-]+(\.[\w%'+=&#-]+)*@[a-z\d-]+(\.[a-z\d-]+)*", re.ASCII | re.I)
_MAX_LENGTH = 1000


def addresses(text: str | None) -> list[str]:
    """The bare addresses of `a@example.com, Team <b@example.com>`; none if any part is not one."""
    text = (text or "").strip()
    if len(text) > _MAX_LENGTH or not text.isprintable() or text.count("(") > 20:
        return []
    found = [address for _, address in getaddresses([text.replace(";", ",").strip(", ")])]
    # The parser joins words, and would make janedoe@example.com of "jane doe@example.com".
    usable = all(_ADDRESS.fullmatch(address) and address in text for address in found)
    return list(dict.fromkeys(found)) if usable else []


def _some_addresses(text: str) -> str:
    if not addresses(text):
        raise ValueError("expected an e-mail address, such as audits@example.com")
    return text


def _one_address(text: str) -> str:
    if len(addresses(text)) != 1:
        raise ValueError("expected one e-mail address, such as audits@example.com")
    return text


def _base_url(text: str) -> str:
    if not re.fullmatch(r"https?://[^\s?#@/]+(/[^\s?#]*)?", text):
        raise ValueError(
            "expected the app's address with no login, such as https://example.com/ineq"
        )
    return text.rstrip("/")


class Alerts(Section):
    sender: Annotated[str, AfterValidator(_one_address)] | None = None
    fallback: Annotated[str, AfterValidator(_some_addresses)] | None = None
    digest: Annotated[str, AfterValidator(_some_addresses)] | None = None
    review_url: Annotated[str, AfterValidator(_base_url)] = "http://127.0.0.1:8000"
    retry_days: int = Field(14, ge=1, le=365)

    def review_link(self, experiment: str, as_of: date | None = None) -> str:
        """With no day, to its newest audit."""
        day = f"&as_of={as_of}" if as_of else ""
        return f"{self.review_url}/experiment?{urlencode({'name': experiment})}{day}"
