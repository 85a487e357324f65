"""Mounts the review app in Airflow's API server, behind Airflow's login."""

from functools import cached_property
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from airflow.configuration import conf
from airflow.plugins_manager import AirflowPlugin

if TYPE_CHECKING:
    from fastapi import FastAPI
    from starlette.types import ASGIApp, Receive, Scope, Send

PREFIX = "/ineq"
DAG_ID = "inequality_audit"
_ROOT = urlsplit(conf.get("api", "base_url", fallback="") or "").path.rstrip("/")


def _review_app() -> "FastAPI":
    """Whoever may read the audit's DAG may read the pages. Whoever may edit it may review."""
    from airflow.api_fastapi.core_api.security import GetUserDep, requires_access_dag
    from fastapi import HTTPException, Request
    from ineq_operators import airflow_workspace

    from ineq_core.web.app import create_app
    from ineq_core.web.visit import Host, Visitor

    def identify(request: Request, user: GetUserDep) -> Visitor:
        requires_access_dag("GET", param_dag_id=DAG_ID)(request, user)
        try:
            requires_access_dag("PUT", param_dag_id=DAG_ID)(request, user)
        except HTTPException:
            return Visitor(user.get_name(), may_edit=False)
        return Visitor(user.get_name(), may_edit=True)

    host = Host("Airflow", f"{_ROOT}/", f"{_ROOT}/api/v2/auth/login")
    return create_app(airflow_workspace, identify, host)


def _with_slash(app: "ASGIApp") -> "ASGIApp":
    """Airflow's own pages would take the app's address without its slash."""

    async def answer(scope: "Scope", receive: "Receive", send: "Send") -> None:
        if scope.get("path") in (PREFIX, _ROOT + PREFIX):
            scope = {**scope, "path": f"{scope['path']}/"}
        await app(scope, receive, send)

    return answer


class ReviewPlugin(AirflowPlugin):
    name = "ineq"
    # With a `url_route` it would open in a frame, whose page is lost to reloads, Back and links.
    # Outside a category, Airflow 3.2 shows it as a button that does nothing.
    external_views = [
        {
            "name": "Inequality",
            "href": f"{_ROOT}{PREFIX}/",
            "destination": "nav",
            "category": "browse",
        }
    ]
    fastapi_root_middlewares = [{"name": "Inequality address", "middleware": _with_slash}]

    # Every task loads the plugins, but only the API server asks for this.
    @cached_property
    def fastapi_apps(self) -> list[Any]:  # type: ignore[override]
        return [{"name": "Inequality review", "app": _review_app(), "url_prefix": PREFIX}]
