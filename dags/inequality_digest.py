"""Ranks last month's largest increases and reductions of inequality, for the review meeting."""

from airflow.sdk import DAG, CronTriggerTimetable, Param
from ineq_operators import StepOperator, planned_project, task_defaults

project = planned_project()
# By this day of the month, the audits have taken in last month's late data.
day = min(project.late_days + 2, 28)
month = Param(None, type=["null", "string"], pattern=r"^\d{4}-\d\d$", description="YYYY-MM")

with DAG(
    "inequality_digest",
    schedule=CronTriggerTimetable(f"0 6 {day} * *", timezone=project.timezone.key),
    catchup=False,
    params={"month": month},
    default_args=task_defaults(project),
    doc_md=__doc__,
) as dag:
    StepOperator(
        step="digest:send_digest",
        arguments={
            "now": "{{ (dag_run.logical_date or dag_run.run_after).isoformat() }}",
            "month": "{{ params.month or '' }}",
        },
        doc_md="Logs the ranking, and mails it to `alerts.digest`, or else to `alerts.fallback`. "
        "The parameter `month` picks another month than the last.",
    )
