"""Runs ineq's steps as Airflow tasks. Light to import: a step loads only when its task runs."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from airflow.sdk import BaseOperator, Context

if TYPE_CHECKING:
    from ineq_core.steps.workspace import Workspace

CONNECTION = "ineq_warehouse"


@contextmanager
def airflow_workspace() -> Iterator["Workspace"]:
    from airflow.providers.postgres.hooks.postgres import PostgresHook

    from ineq_core.config import load_project
    from ineq_core.steps.workspace import open_workspace

    logging.getLogger("ineq").setLevel(logging.INFO)
    project = load_project()
    url = None if project.embedded else PostgresHook(CONNECTION).get_uri()
    with open_workspace(project, url) as workspace:
        yield workspace


class StepOperator(BaseOperator):
    """Calls `step`, written module:function under ineq_core.steps, for one run."""

    template_fields = ("run_key",)

    def __init__(self, *, step: str, run_key: Any, **options: Any) -> None:
        options.setdefault("task_id", step.partition(":")[2])
        super().__init__(**options)
        self.step, self.run_key = step, run_key

    def execute(self, context: Context) -> None:
        with airflow_workspace() as workspace:
            resolve_name(f"ineq_core.steps.{self.step}")(workspace, self.run_key)
