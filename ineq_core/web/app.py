"""Puts the routes together behind one gate."""

import threading
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractContextManager, ExitStack, asynccontextmanager
from http import HTTPStatus
from typing import Annotated
from urllib.parse import urlencode

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from ineq_core.errors import IneqError, InputError
from ineq_core.steps.workspace import Workspace
from ineq_core.stories import NotAudited
from ineq_core.web import chooser, experiment, lists, site
from ineq_core.web.visit import Host, Visit, Visitor, guard_changes

ROUTERS = (lists.routes, experiment.routes, site.routes, chooser.routes)
_STATUSES = {NotAudited: 404, InputError: 400, IneqError: 503}


def create_app(
    open_workspace: Callable[[], AbstractContextManager[Workspace]],
    identify: Callable[..., Visitor],
    host: Host | None = None,
) -> FastAPI:
    """`identify` is a FastAPI dependency that refuses strangers, who can sign in at the `host`.

    The workspace opens at the first visit, so a warehouse that is down cannot stop a host server.
    """
    closing, opening = ExitStack(), threading.Lock()
    opened: list[Workspace] = []

    def workspace() -> Workspace:
        with opening:
            if not opened:
                opened.append(closing.enter_context(open_workspace()))
        return opened[0]

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with closing:
            yield

    def admit(request: Request, visitor: Annotated[Visitor, Depends(identify)]) -> None:
        request.state.visitor = visitor
        guard_changes(request, visitor)

    async def explain(request: Request, error: Exception) -> Response:
        visit, (status, message) = Visit(request), _describe(error)
        stranger = status in (401, 403) and not hasattr(request.state, "visitor")
        back = urlencode({"next": visit.url_with(visit.page_path)})
        return visit.page(
            "error",
            status,
            title=HTTPStatus(status).phrase,
            message=message,
            sign_in=f"{host.login}?{back}" if host and stranger else None,
            note=await visit.unsaved_note(),
        )

    app = FastAPI(openapi_url=None, lifespan=lifespan, dependencies=[Depends(admit)])
    app.state.workspace, app.state.host = workspace, host
    for routes in ROUTERS:
        app.include_router(routes)
    for kind in (HTTPException, RequestValidationError, IneqError):
        app.add_exception_handler(kind, explain)
    return app


def _describe(error: Exception) -> tuple[int, str]:
    if isinstance(error, HTTPException):
        unknown = "There is no page at this address."
        return error.status_code, unknown if error.status_code == 404 else error.detail
    if isinstance(error, RequestValidationError):
        return 400, " ".join(f"{each['loc'][-1]}: {each['msg']}." for each in error.errors())
    return next(code for kind, code in _STATUSES.items() if isinstance(error, kind)), str(error)
