"""### Inequality audit

Finds the experiments that leave some users behind, as of the day just ended. SQL reduces units to
sums, Great Expectations checks the data, and Python computes the indices. What is flagged goes to
the review queue (**Browse > Inequality**) and to its owner.

- Each task's log says what it found. Start with that of `publish`.
- To audit another day, trigger a run with the parameter `as_of`.
- To audit a day again, clear the whole run, since `publish` drops what the tasks handed on.
"""

from airflow.sdk import DAG, Param, TaskGroup
from ineq_operators import (
    CountOffersOperator,
    DataSensor,
    DeepDiveOperator,
    ReadEntriesOperator,
    RunStepOperator,
    StartOperator,
    StepOperator,
    SumPowersOperator,
    daily,
    planned_project,
    review_queue,
    task_defaults,
)

project = planned_project()
as_of = Param(None, type=["null", "string"], format="date", description="The last day to see.")

with DAG(
    "inequality_audit",
    description="Finds the experiments that leave some users behind",
    schedule=daily(project),
    catchup=False,
    max_active_runs=3,
    params={"as_of": as_of},
    default_args=task_defaults(project),
    doc_md=__doc__,
) as dag:
    wait_for_data = DataSensor(
        task_id="wait_for_data",
        project=project,
        doc_md="Holds a scheduled run until every metric's source has a row for the day. After "
        "`schedule.wait_hours` it lets the run audit what is there. Other runs do not wait.",
    )
    start_run = StartOperator(
        task_id="start_run",
        doc_md="Works out the day, and lists the experiments that are due: those that are "
        "running, and those that ended within `late_days`.",
    )
    read_entries = ReadEntriesOperator(
        doc_md="Reduces the assignment log to one row for each enrolled unit: its arm, stratum "
        "and day of entry. It builds on the last night's reading where the log still agrees with "
        "that. The later tasks read these entries, and `dive_deeper` drops them."
    )

    with TaskGroup(
        "inequality", prefix_group_id=False, tooltip="Did the gap between users widen?"
    ) as inequality:
        sum_powers = SumPowersOperator(
            doc_md="Totals each metric for each enrolled unit, and reduces each arm to a few "
            "sums of powers. Only these sums leave the warehouse."
        )
        check_quality = RunStepOperator(
            step="inequality:check_quality",
            doc_md="Runs the Great Expectations checkpoint: sample ratio, crossovers, freshness "
            "and more. A failed check does not fail the task. If it is blocking, its experiment "
            "gets no verdict and is queued as `data_quality`.",
        )
        estimate_impacts = RunStepOperator(
            step="inequality:estimate_impacts",
            doc_md="Computes each arm's Atkinson index, and each treatment's change of it, "
            "within the experiment and site-wide.",
        )
        sum_powers >> check_quality >> estimate_impacts

    with TaskGroup(
        "fairness", prefix_group_id=False, tooltip="Do all groups get offers alike?"
    ) as fairness:
        count_offers = CountOffersOperator(
            doc_md="Counts who got offers, how large and how often, by arm and group. It has "
            "nothing to do in a project without the source `offers`."
        )
        index_fairness = RunStepOperator(
            step="fairness:index_fairness",
            doc_md="Compares the groups' coverage, intensity and frequency of offers, within "
            "each arm and against control.",
        )
        count_offers >> index_fairness

    publish = RunStepOperator(
        task_id="publish",
        step="finish:publish_once",
        outlets=[review_queue(project)],
        doc_md="Gives the verdicts, and writes results, reviews and the outbox in one "
        "transaction. Its log links to each experiment that is queued for review.",
    )
    deliver_alerts = RunStepOperator(
        step="finish:deliver_alerts",
        doc_md="Tells owners of new findings, once each. If a channel is down, the task fails, "
        "the results stand, and the alert waits in the outbox. A backfill alerts nobody.",
    )
    dive_deeper = DeepDiveOperator(
        doc_md="For each flagged change of inequality, finds who gained and who lost: by "
        "decile and by attribute."
    )
    update_site = StepOperator(
        step="site:update_site",
        arguments={"run": "{{ ti.xcom_pull('start_run') }}"},
        priority_weight=0,
        doc_md="Adds up the launches, and computes the whole site's index for each week or month "
        "that is missing or can still change. On most nights there is none.",
    )

    wait_for_data >> start_run >> read_entries >> [inequality, fairness] >> publish
    publish >> [deliver_alerts, dive_deeper, update_site]
