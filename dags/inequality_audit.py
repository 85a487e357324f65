"""Audits every experiment for its effect on inequality between users."""

from datetime import date
from typing import Any

from airflow.sdk import DAG, Param, task
from ineq_operators import StepOperator, airflow_workspace

with DAG(
    "inequality_audit",
    schedule=None,
    params={"as_of": Param(None, type=["null", "string"], format="date")},
    doc_md=__doc__,
) as dag:

    @task
    def start_run(params: Any = None) -> str:
        from ineq_core.steps.start import start_run

        with airflow_workspace() as workspace:
            given = params["as_of"]
            as_of = date.fromisoformat(given) if given else workspace.project.yesterday()
            return start_run(workspace, as_of)

    key = start_run()
    (
        StepOperator(step="inequality:sum_powers", run_key=key)
        >> StepOperator(step="inequality:check_quality", run_key=key)
        >> StepOperator(step="inequality:estimate_impacts", run_key=key)
        >> StepOperator(step="publish:publish", run_key=key)
    )
