"""Audits every experiment for its effect on inequality between users, as of the day just ended."""

from airflow.sdk import DAG, Param
from ineq_operators import (
    DataSensor,
    StartOperator,
    StepOperator,
    daily,
    planned_project,
    review_queue,
    task_defaults,
)

project = planned_project()
as_of = Param(None, type=["null", "string"], format="date", description="The last day to see.")


def step(name: str, **options: object) -> StepOperator:
    run_key = "{{ ti.xcom_pull('start_run') }}"
    return StepOperator(step=name, arguments={"run_key": run_key}, **options)


with DAG(
    "inequality_audit",
    schedule=daily(project),
    catchup=False,
    max_active_runs=3,
    params={"as_of": as_of},
    default_args=task_defaults(project),
    doc_md=__doc__,
) as dag:
    (
        DataSensor(task_id="wait_for_data", project=project)
        >> StartOperator(task_id="start_run")
        >> step("inequality:sum_powers")  # SQL, shown in the task's log
        >> step("fairness:count_offers")  # SQL
        >> step("inequality:check_quality")  # Great Expectations
        >> step("inequality:estimate_impacts")
        >> step("fairness:index_fairness")
        >> step("finish:publish_once", task_id="publish", outlets=[review_queue(project)])
        # Side by side: neither holds the other up, and a failure of either fails the run.
        >> [step("finish:deliver_alerts"), step("finish:dive_deeper")]
    )
