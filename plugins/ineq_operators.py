"""Runs ineq's steps as Airflow tasks. Light to import: a step loads only when its task runs."""

import logging
import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, date, datetime, timedelta
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, ClassVar

from airflow.sdk import (
    Asset,
    AssetAll,
    AssetOrTimeSchedule,
    BaseOperator,
    BaseSensorOperator,
    Context,
    CronDataIntervalTimetable,
)
from airflow.sdk.configuration import conf
from airflow.sdk.exceptions import AirflowFailException, AirflowNotFoundException

from ineq_core.config import Project, load_project
from ineq_core.errors import InputError

if TYPE_CHECKING:
    from ineq_core.steps.workspace import Workspace

CONNECTION = "ineq_warehouse"

log = logging.getLogger("ineq.task")


def planned_project() -> Project:
    """The project while a DAG is parsed. If its file is broken, the defaults stand in: the DAG
    stays on its schedule, and each run fails with the cause, where it will be noticed."""
    try:
        return _checked_project()
    except InputError:
        return Project.model_construct(metrics={})


def _checked_project() -> Project:
    project = load_project()
    _awaited_assets(project)
    return project


def _awaited_assets(project: Project) -> list[Any]:
    try:
        # A reference is matched as written, against the URI that Asset made of the producer's.
        return [
            Asset.ref(uri=Asset(uri=asset).uri) if "://" in asset else Asset.ref(name=asset)
            for asset in project.schedule.assets
        ]
    except ValueError as error:
        raise InputError(f"schedule.assets has a URI that Airflow refuses: {error}.") from None


def daily(project: Project) -> CronDataIntervalTimetable | AssetOrTimeSchedule:
    """A run starts when a day has ended, and has that day as its logical date."""
    days = CronDataIntervalTimetable("0 0 * * *", timezone=project.timezone.key)
    assets = _awaited_assets(project)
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
        if not project.embedded:
            workspace.database.latest_url = _warehouse_url
        yield workspace


def _warehouse_url() -> str:
    from airflow.providers.postgres.hooks.postgres import PostgresHook

    hook = PostgresHook(CONNECTION)
    try:
        extras = hook.connection.extra_dejson
    except AirflowNotFoundException:
        if url := os.environ.get("INEQ_WAREHOUSE_URL"):
            return url
        raise InputError(
            f"Airflow has no connection {CONNECTION}. Add it, with the type Postgres. "
            "To use the embedded Postgres, set `embedded: true` in the project file."
        ) from None
    # The hook's own URL leaves out the extras, and with them sslmode.
    options = {k: str(v) for k, v in extras.items() if k not in hook.ignored_extra_options}
    given = hook.sqlalchemy_url
    if given.host and given.host.startswith("/"):  # a socket's folder would read as the database
        options["host"] = given.host
        given = given._replace(host=None)
    return given.update_query_dict(options).render_as_string(hide_password=False)


@contextmanager
def _task_workspace(context: Context) -> Iterator["Workspace"]:
    try:
        _checked_project()
        with airflow_workspace() as workspace, _on_statement(_log_folded):
            yield workspace
    except InputError as error:  # no retry would mend it
        raise AirflowFailException(str(error)) from None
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
            self.log.info("Only a scheduled run waits for data.")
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

            backfill = context["dag_run"].run_type == "backfill"
            run_key = start_run(workspace, _as_of(context, workspace.project), backfill=backfill)
            _log_findings("start_run", workspace, run_key)
            return run_key


class StepOperator(BaseOperator):
    """Calls `step`, written module:function under ineq_core.steps, with the workspace."""

    template_fields: Sequence[str] = ("arguments",)

    def __init__(
        self, *, step: str, arguments: dict[str, Any] | None = None, **options: Any
    ) -> None:
        options.setdefault("task_id", step.partition(":")[2])
        super().__init__(**options)
        self.step, self.arguments = step, arguments or {}

    def execute(self, context: Context) -> None:
        with _task_workspace(context) as workspace:
            from ineq_core.steps.failures import reporting_failure

            step, run_key = (
                resolve_name(f"ineq_core.steps.{self.step}"),
                self.arguments.get("run_key"),
            )
            if not run_key:
                step(workspace, **self.arguments)
                return
            with reporting_failure(workspace, run_key, step.__name__):
                step(workspace, run_key)
            _log_findings(step.__name__, workspace, run_key)


class RunStepOperator(StepOperator):
    """A step of the run that `start_run` began."""

    def __init__(self, *, step: str, **options: Any) -> None:
        run_key = "{{ ti.xcom_pull('start_run') }}"
        super().__init__(step=step, arguments={"run_key": run_key}, **options)


class WarehouseOperator(RunStepOperator):
    """A step that works in SQL. Its statements depend on what it reads, so they reach the
    Rendered Templates tab when the task has ended, whether it succeeded or failed."""

    sql_step: ClassVar[str]
    ui_color = "#cdaaed"
    overwrite_rtif_after_execution = True

    def __init__(self, **options: Any) -> None:
        super().__init__(step=self.sql_step, **options)

    def execute(self, context: Context) -> None:
        statements: defaultdict[str, list[str]] = defaultdict(list)
        try:
            with _on_statement(lambda file, sql: statements[file].append(sql)):
                super().execute(context)
        finally:
            fields = dict(_as_fields(statements))
            vars(self).update(fields, template_fields=(*self.template_fields, *fields))


class ReadEntriesOperator(WarehouseOperator):
    sql_step = "entries:read_entries"


class SumPowersOperator(WarehouseOperator):
    sql_step = "inequality:sum_powers"


class CountOffersOperator(WarehouseOperator):
    sql_step = "fairness:count_offers"


class DeepDiveOperator(WarehouseOperator):
    sql_step = "finish:dive_deeper"


def _log_findings(step: str, workspace: "Workspace", run_key: str) -> None:
    from ineq_core.steps.task_log import task_log
    from ineq_core.store.runs import Run

    for line in task_log(step, Run.find(workspace.database, run_key), workspace.project):
        log.info("%s", line)


@contextmanager
def _on_statement(receive: Callable[[str, str], None]) -> Iterator[None]:
    """Takes over the log of SQL. `receive` gets each statement's file and text, one at a time."""

    class Receiver(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            file, _, sql = record.getMessage().partition("\n")
            receive(file, sql)

    logger, receiver = logging.getLogger("ineq.sql"), Receiver()
    logger.propagate = False
    logger.addHandler(receiver)
    try:
        yield
    finally:
        logger.removeHandler(receiver)


def _log_folded(file: str, sql: str) -> None:
    """Airflow's log viewer shows a group as one line, until it is opened."""
    for line in (f"::group::{file}", sql, "::endgroup::"):
        log.info("%s", line)


def _as_fields(statements: dict[str, list[str]]) -> Iterator[tuple[str, str]]:
    """The first statement of each file. Airflow cuts a long field, so those come in parts."""
    limit = conf.getint("core", "max_templated_field_length")
    for file, texts in statements.items():
        parts = [""]
        for line in texts[0].splitlines(keepends=True):
            if parts[-1] and len(parts[-1]) + len(line) > limit:
                parts.append("")
            parts[-1] += line
        title = file + f", first of {len(texts)}" * (len(texts) > 1)
        for number, part in enumerate(parts, 1):
            yield title + f", part {number} of {len(parts)}" * (len(parts) > 1), part
