"""What the DAG's tasks say that they found."""

from ineq_core.steps.finish import deliver_alerts, dive_deeper
from ineq_core.steps.pipeline import STEPS
from ineq_core.steps.start import start_run
from ineq_core.steps.task_log import NOTHING_DUE, task_log
from ineq_core.store.runs import Run
from tests.alerts.servers import MailServer
from tests.alerts.test_group_loss import feed
from tests.company import END, counts, day
from tests.operate.state import populate


def logs(company, as_of, backfill=False):
    company.save()
    with company.workspace() as workspace:
        run_key = start_run(workspace, as_of, backfill=backfill)
        run = Run.find(workspace.database, run_key)
        said = {"start_run": task_log("start_run", run, workspace.project)}
        for step in (*STEPS, deliver_alerts, dive_deeper):
            step(workspace, run_key)
            said[step.__name__] = task_log(step.__name__, run, workspace.project)
    return said


def says(lines, *parts):
    return any(all(part in line for part in parts) for line in lines)


def test_each_task_names_what_it_found(company, monkeypatch):
    populate(company)
    company.simple("lop\nsided", counts(400), counts(200))
    company.experiment("undeclared", control="nobody")
    company.settings["metrics"]["broken"] = {"source": "activity", "value": "1 / (unit_id * 0)"}
    with MailServer() as smtp:
        monkeypatch.setenv("INEQ_SMTP_URL", smtp.url)
        said = logs(company, END)

    assert said["start_run"][0] == "Due as of 2026-03-14: 4 experiments."
    assert "wider: 2026-03-01 to 2026-03-14, ended; treatment against control." in said["start_run"]
    assert says(said["start_run"], "undeclared cannot be audited", "control is not in")
    assert "wider: 400 units entered." in said["read_entries"]
    assert said["sum_powers"][:2] == [
        "Summed sessions for flat, lop sided, wider.",
        "Summed nothing for undeclared.",
    ]
    assert says(said["sum_powers"], "The metric broken failed for", "wider", "division by zero")
    assert says(said["check_quality"], "The sample_ratio check failed for lop sided (blocking).")
    failed = len(company.view("checks", passed=False))
    assert said["check_quality"][0].endswith(f" checks on 4 experiments: {failed} failed.")
    delta = company.impact("wider", metric="sessions").delta
    assert says(said["estimate_impacts"], "wider: ", "sessions in treatment", f"{delta:+.4f}")
    assert said["count_offers"] == [
        "Counted the offers of flat.",
        "Left out for flat: The coverage indices need the `labels` source.",
    ]
    assert said["index_fairness"] == ["flat: compared the groups of country."]
    assert said["publish_once"][0].endswith("4 experiments as of 2026-03-14. Queued for review: 3.")
    link = "http://127.0.0.1:8000/experiment?name=wider"
    assert f"wider is queued as increase, and its review is new: {link}" in said["publish_once"]
    assert says(said["publish_once"], "A verdict is missing for", "flat", "division by zero")
    assert "Told owner@example.com about wider." in said["deliver_alerts"]
    assert len(said["deliver_alerts"]) == len(smtp.mails)
    assert says(said["dive_deeper"], "wider, sessions in treatment: ", link)


def test_a_group_that_lost_is_named(company):
    feed(company, BR=0.7)
    said = logs(company, END)
    assert "3 results for groups, by country." in said["estimate_impacts"]
    assert says(said["publish_once"], "feed: 'treatment' left behind users whose country is BR")


def test_a_day_with_no_experiment_says_so(company):
    said = logs(populate(company), day(-5))
    assert said.pop("start_run")[0].startswith("No experiment is due as of 2026-02-23.")
    assert said.pop("publish_once")[0].startswith("Nothing to publish: no experiment is due")
    assert said.pop("deliver_alerts") == ["No new alert."]
    assert says(said.pop("dive_deeper"), "no deep dive")
    assert list(said.values()) == [[NOTHING_DUE]] * (len(STEPS) - 1)


def test_an_alert_that_reached_nobody_is_not_called_sent(company):
    populate(company)
    assert logs(company, END, backfill=True)["deliver_alerts"] == ["A backfill alerts nobody."]
    assert says(logs(company, END)["deliver_alerts"], "Told nobody about wider. No channel")
