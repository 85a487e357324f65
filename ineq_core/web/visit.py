"""What every route starts from: who is asking, the project, and the way to answer."""

import base64
import hashlib
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, datetime
from importlib.resources import files
from typing import Annotated, Any
from urllib.parse import quote, urlencode

import sqlalchemy as sa
from fastapi import Depends, HTTPException, Request
from fastapi.responses import HTMLResponse, RedirectResponse, Response
from markupsafe import Markup
from pydantic import Field

from ineq_core.report.formats import day, words
from ineq_core.report.story import address_of
from ineq_core.report.templating import environment
from ineq_core.steps.workspace import Workspace

# Postgres has no text with a NUL in it.
Text = Annotated[str, Field(max_length=3000, pattern=r"^[^\x00]*$")]


def _options(values: Iterable[str | date]) -> list[tuple[str | date, str]]:
    return [(value, day(value) if isinstance(value, date) else words(value)) for value in values]


_TEMPLATES = environment("ineq_core.web")
_TEMPLATES.filters["options"] = _options
_TEMPLATES.globals["address_of"] = address_of
_SCRIPT = files("ineq_core.web").joinpath("templates/draft.js").read_text("utf-8")
_TEMPLATES.globals["DRAFT_SCRIPT"] = Markup(_SCRIPT)
_SCRIPT_HASH = base64.b64encode(hashlib.sha256(_SCRIPT.encode()).digest()).decode()
_FLASH, _FLASH_SECONDS = "ineq_flash", 60
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:;"
    f" script-src 'sha256-{_SCRIPT_HASH}';"
    " form-action 'self'; frame-ancestors 'self'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "private, no-cache",
}


@dataclass(frozen=True)
class Host:
    """The server in which the app is mounted."""

    name: str
    home: str
    login: str
    """It returns to the address in its parameter `next`."""


@dataclass(frozen=True)
class Visitor:
    name: str
    may_edit: bool


class Visit:
    def __init__(self, request: Request) -> None:
        self.request = request

    @property
    def visitor(self) -> Visitor:
        return self.request.state.visitor

    @property
    def workspace(self) -> Workspace:
        return self.request.app.state.workspace()

    @property
    def host(self) -> Host | None:
        return self.request.app.state.host

    @property
    def flash(self) -> str:
        """What the redirect to this page had to say. It is said once, and is not in the address."""
        return self.request.cookies.get(_FLASH, "")

    @property
    def page_path(self) -> str:
        """The page that was asked for, or whose form was sent."""
        path = self.request.url.path.removeprefix(self.url(""))
        return path if self.request.method == "GET" else "/experiment"

    async def unsaved_note(self) -> str:
        """For a page that turns a form away."""
        return str((await self.request.form()).get("note", ""))

    def day_of(self, moment: datetime) -> str:
        return day(moment.astimezone(self.workspace.project.timezone))

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        with self.workspace.database.transaction(snapshot=True) as connection:
            yield connection

    def url(self, path: str, /, **query: object) -> str:
        """An address in this app, wherever it is mounted."""
        given = urlencode({k: v for k, v in query.items() if v not in (None, "")}, quote_via=quote)
        return self.request.scope.get("root_path", "") + path + f"?{given}" * bool(given)

    def url_with(self, path: str, /, **changes: object) -> str:
        """Keeps this page's filters."""
        kept = {k: v for k, v in self.request.query_params.items() if k != "page"}
        return self.url(path, **{**kept, **changes})

    def experiment_url(self, name: str, as_of: date | None = None) -> str:
        return self.url("/experiment", name=name, as_of=as_of)

    def page(self, template: str, status: int = 200, **context: Any) -> Response:
        html = _TEMPLATES.get_template(f"{template}.html").render(visit=self, **context)
        response = HTMLResponse(html, status, _HEADERS)
        if self.flash:
            response.delete_cookie(_FLASH, self.url("/experiment"))
        return response

    def download(self, content: bytes, file_name: str, media_type: str = "text/csv") -> Response:
        safe = re.sub(r"[^\w.-]+", "_", file_name)[-120:].lstrip("._-")
        plain = re.sub(r"[^\w.-]", "_", safe, flags=re.ASCII)
        names = f'filename="{plain}"' + f"; filename*=utf-8''{quote(safe)}" * (plain != safe)
        headers = _HEADERS | {"Content-Disposition": f"attachment; {names}"}
        return Response(content, headers=headers, media_type=media_type)

    def redirect(self, url: str, flash: str = "") -> Response:
        response = RedirectResponse(url, 303)
        if flash:
            path = self.url("/experiment")
            response.set_cookie(_FLASH, flash, _FLASH_SECONDS, path=path, httponly=True)
        return response


Visiting = Annotated[Visit, Depends(Visit)]


def guard_changes(request: Request, visitor: Visitor) -> None:
    """Any request but a read needs edit rights, and must come from the app's own pages."""
    if request.method in ("GET", "HEAD"):
        return
    if _from_another_site(request):
        raise HTTPException(403, "That form was sent from another site, so nothing was changed.")
    if not visitor.may_edit:
        raise HTTPException(403, "Changes need the right to edit the DAG inequality_audit.")


def _from_another_site(request: Request) -> bool:
    """Browsers say where a post began, and pages cannot forge that. Scripts send neither header."""
    if site := request.headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    origin = request.headers.get("origin")
    return origin is not None and origin.partition("://")[2] != request.headers.get("host")
