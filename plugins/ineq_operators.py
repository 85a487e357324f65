"""Runs ineq's steps as Airflow tasks. Light to import: a step loads only when its task runs."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, date, datetime, timedelta
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from airflow.sdk import (
    Asset,
    AssetAll,
    AssetOrTimeSchedule,
    BaseOperator,
    BaseSensorOperator,
    Context,
    CronDataIntervalTimetable,
)
from airflow.sdk.exceptions import AirflowFailException, AirflowNotFoundException

from ineq_core.config import Project, load_project
from ineq_core.errors import IneqError, InputError

if TYPE_CHECKING:
    from ineq_core.steps.workspace import Workspace

CONNECTION = "ineq_warehouse"


def planned_project() -> Project:
    """The project while a DAG is parsed. If its file is broken, the defaults stand in: the DAG
    stays on its schedule, and each run fails with the cause, where it will be noticed."""
    try:
        return load_project()
    except InputError:
        return Project.model_construct(metrics={})


def daily(project: Project) -> CronDataIntervalTimetable | AssetOrTimeSchedule:
    """A run starts when a day has ended, and has that day as its logical date."""
    days = CronDataIntervalTimetable("0 0 * * *", timezone=project.timezone.key)
    assets = [
        Asset.ref(uri=asset) if "://" in asset else Asset.ref(name=asset)
        for asset in project.schedule.assets
    ]
    return AssetOrTimeSchedule(timetable=days, assets=AssetAll(*assets)) if assets else days


def task_defaults(project: Project | None = None) -> dict[str, Any]:
    schedule = (project or planned_project()).schedule
    return {
        "retries": schedule.retries,
        "retry_delay": timedelta(minutes=schedule.retry_minutes),
        "execution_timeout": timedelta(hours=schedule.timeout_hours),
    }


def review_queue(project: Project) -> Asset:
    return Asset(f"{project.schema_name}.review_queue")


@contextmanager
def airflow_workspace() -> Iterator["Workspace"]:
    from ineq_core.steps.workspace import open_workspace

    logging.getLogger("ineq").setLevel(logging.INFO)
    logging.getLogger("great_expectations").setLevel(logging.WARNING)
    project = load_project()
    with open_workspace(project, None if project.embedded else _warehouse_url()) as workspace:
        yield workspace


def _warehouse_url() -> str:
    from airflow.providers.postgres.hooks.postgres import PostgresHook

    hook = PostgresHook(CONNECTION)
    try:
        extras = hook.connection.extra_dejson
    except AirflowNotFoundException:
        if url := os.environ.get("INEQ_WAREHOUSE_URL"):
            return url
        raise IneqError(
            f"Airflow has no connection {CONNECTION}. Add it, with the type Postgres. "
            "To use the embedded Postgres, set `embedded: true` in the project file."
        ) from None
    # The hook's own URL leaves out the extras, and with them sslmode.
    options = {k: str(v) for k, v in extras.items() if k not in hook.ignored_extra_options}
    return hook.sqlalchemy_url.update_query_dict(options).render_as_string(hide_password=False)


@contextmanager
def _task_workspace(context: Context) -> Iterator["Workspace"]:
    try:
        with airflow_workspace() as workspace:
            yield workspace
    except Exception as error:
        # `airflow dags test` would sit through every retry's delay in silence.
        if context["dag_run"].triggering_user_name == "dag_test":
            raise AirflowFailException(str(error)) from error
        raise


def _as_of(context: Context, project: Project) -> date:
    from ineq_core.steps.schedule import day_to_audit

    run = context["dag_run"]
    given = context["params"].get("as_of")
    return day_to_audit(given, run.logical_date, run.run_after, project.timezone)


class DataSensor(BaseSensorOperator):
    """Holds a scheduled run, for a bounded time and in no worker slot, until its day has data."""

    def __init__(self, *, project: Project, **options: Any) -> None:
        poll = timedelta(minutes=project.schedule.poll_minutes)
        super().__init__(mode="reschedule", poke_interval=poll, **options)

    def poke(self, context: Context) -> bool:
        run = context["dag_run"]
        if run.run_type != "scheduled":
            return True
        with _task_workspace(context) as workspace:
            from ineq_core.steps.schedule import done_waiting

            as_of, began = _as_of(context, workspace.project), run.start_date or run.run_after
            return done_waiting(workspace, as_of, began, datetime.now(UTC))


class StartOperator(BaseOperator):
    """Works out the run's day, chooses its experiments and returns its key."""

    def execute(self, context: Context) -> str:
        with _task_workspace(context) as workspace:
            from ineq_core.steps.start import start_run

            as_of = _as_of(context, workspace.project)
            self.log.info("Auditing as of %s", as_of)
            return start_run(workspace, as_of, backfill=context["dag_run"].run_type == "backfill")


class StepOperator(BaseOperator):
    """Calls `step`, written module:function under ineq_core.steps, with the workspace."""

    template_fields = ("arguments",)

    def __init__(
        self, *, step: str, arguments: dict[str, Any] | None = None, **options: Any
    ) -> None:
        options.setdefault("task_id", step.partition(":")[2])
        super().__init__(**options)
        self.step, self.arguments = step, arguments or {}

    def execute(self, context: Context) -> None:
        with _task_workspace(context) as workspace:
            resolve_name(f"ineq_core.steps.{self.step}")(workspace, **self.arguments)
