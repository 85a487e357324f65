"""What every route starts from: who is asking, the project, and the way to answer."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from typing import Annotated, Any
from urllib.parse import quote, urlencode

import sqlalchemy as sa
from fastapi import Depends, HTTPException, Request
from fastapi.responses import HTMLResponse, RedirectResponse, Response
from pydantic import Field

from ineq_core.report.formats import day, words
from ineq_core.report.templating import environment
from ineq_core.steps.workspace import Workspace

# Postgres has no text with a NUL in it.
Text = Annotated[str, Field(max_length=3000, pattern=r"^[^\x00]*$")]


def _options(values: Iterable[str | date]) -> list[tuple[str | date, str]]:
    return [(value, day(value) if isinstance(value, date) else words(value)) for value in values]


_TEMPLATES = environment("ineq_core.web")
_TEMPLATES.filters["options"] = _options
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:;"
    " form-action 'self'; frame-ancestors 'self'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "private, no-cache",
}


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

    def experiment_url(self, name: str) -> str:
        return self.url("/experiment", name=name)

    def page(self, template: str, status: int = 200, **context: Any) -> Response:
        html = _TEMPLATES.get_template(f"{template}.html").render(visit=self, **context)
        return HTMLResponse(html, status, _HEADERS)

    def download(self, content: bytes, file_name: str, media_type: str = "text/csv") -> Response:
        headers = _HEADERS | {"Content-Disposition": f'attachment; filename="{file_name}"'}
        return Response(content, headers=headers, media_type=media_type)

    def redirect(self, url: str) -> Response:
        return RedirectResponse(url, 303)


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
