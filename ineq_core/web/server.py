"""The app on its own, for the person at this machine."""

import hashlib
import os
import secrets
import socket
from collections.abc import Awaitable, Callable
from contextlib import nullcontext
from functools import partial
from urllib.parse import urlencode

import uvicorn
from fastapi import FastAPI, Request, Response
from starlette.middleware.trustedhost import TrustedHostMiddleware

from ineq_core.errors import InputError
from ineq_core.steps.workspace import Workspace
from ineq_core.web.app import create_app
from ineq_core.web.visit import Visit, Visitor

LOOPBACK = "127.0.0.1"
COOKIE_SECONDS = 30 * 24 * 3600


def choose_token() -> str:
    return os.environ.get("INEQ_SERVE_TOKEN") or secrets.token_hex(24)


def address(listener: socket.socket, token: str) -> str:
    host, port = listener.getsockname()
    return f"http://{host}:{port}/?{urlencode({'token': token})}"


def standalone(workspace: Workspace, user: str, token: str) -> FastAPI:
    """It admits whoever has the token. Changes are recorded as `user`."""
    visitor = Visitor(user, may_edit=True)
    app = create_app(lambda: nullcontext(workspace), lambda: visitor)
    app.middleware("http")(partial(_require_token, _digest(token)))
    # Another site could otherwise point its own name at this machine and read the pages.
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=[LOOPBACK, "localhost"])
    return app


async def _require_token(
    expected: str, request: Request, answer: Callable[[Request], Awaitable[Response]]
) -> Response:
    """Loopback is open to every account on the machine."""
    # Browsers share cookies among a host's ports.
    cookie = f"ineq_{request.url.port}"
    given = request.query_params.get("token")
    kept = [pair for pair in request.query_params.multi_items() if pair[0] != "token"]
    proofs = (_digest(given or ""), request.cookies.get(cookie, ""))
    if not any(secrets.compare_digest(proof.encode(), expected.encode()) for proof in proofs):
        visit = Visit(request)
        note = await visit.unsaved_note()
        return visit.page("token", 403, kept=kept, wrong=given is not None, note=note)
    if given is None:
        return await answer(request)
    # The pages copy the query into their links.
    request.scope["query_string"] = urlencode(kept).encode()
    response = await answer(request)
    # With `strict`, a link in web mail would arrive without it.
    response.set_cookie(cookie, expected, COOKIE_SECONDS, httponly=True, samesite="lax")
    return response


def _digest(token: str) -> str:
    """Fits in a cookie, whatever characters the token has."""
    return hashlib.sha256(token.encode()).hexdigest()


def listen(port: int) -> socket.socket:
    """Port 0 takes a free one."""
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise InputError(
            f"Cannot listen on port {port}: {os.strerror(error.errno or 0)}. "
            "Choose another with --port."
        ) from None


def serve(app: FastAPI, listener: socket.socket) -> None:
    uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])
