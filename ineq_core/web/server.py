"""The app on its own, for the person at this machine."""

import os
import socket
from contextlib import nullcontext

import uvicorn
from fastapi import FastAPI
from starlette.middleware.trustedhost import TrustedHostMiddleware

from ineq_core.errors import InputError
from ineq_core.steps.workspace import Workspace
from ineq_core.web.app import create_app
from ineq_core.web.visit import Visitor

LOOPBACK = "127.0.0.1"


def standalone(workspace: Workspace, user: str) -> FastAPI:
    """It has no login. Changes are recorded as `user`."""
    visitor = Visitor(user, may_edit=True)
    app = create_app(lambda: nullcontext(workspace), lambda: visitor)
    # Another site could otherwise point its own name at this machine and read the pages.
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=[LOOPBACK, "localhost"])
    return app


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
