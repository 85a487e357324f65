"""Airflow's real scheduler, API server and DAG processor. The tests tell one story, in order."""

import json
import shutil
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from sqlalchemy import make_url

from ineq_core.deploy.local import deployment
from ineq_core.resources import folder
from tests.alerts.servers import MailServer
from tests.company import Company
from tests.operate.gates import gate, gated_source, wait_for
from tests.operate.passwords import PasswordRole
from tests.stories import story

# A zone in which the date is not UTC's, and midnight is at least an hour away.
ZONE = ZoneInfo("Etc/GMT+12" if datetime.now(UTC).hour <= 10 else "Etc/GMT-14")
YESTERDAY = datetime.now(ZONE).date() - timedelta(1)
DIGEST = "digest@example.com"
RUNS = "/dags/inequality_audit/dagRuns"
# Airflow adds a port to the second, and takes the slash off the third.
ASSETS = ["activity_loaded", "postgres://warehouse.example.com/db/s/t", "s3://bucket/key/"]
LOADER = f"""
from airflow.sdk import DAG, Asset, BaseOperator

with DAG("loader"):
    BaseOperator(task_id="load", outlets=[Asset(name) for name in {ASSETS}])
"""


class Deployed:
    def __init__(self, company, servers, smtp):
        self.company, self.servers, self.smtp = company, servers, smtp
        self._login = {"Authorization": f"Bearer {servers.token()}"}

    def api(self, path, method="POST", **body):
        method, options = (method, {"json": body}) if body else ("GET", {})
        response = self.servers.request(method, f"/api/v2{path}", headers=self._login, **options)
        return response.raise_for_status().json()

    def page(self, path):
        return self.servers.request("GET", f"/ineq{path}", headers=self._login)

    def runs(self, run_type):
        return self.api(f"{RUNS}?run_type={run_type}")["dag_runs"]

    def finished(self, run_type, count=1):
        def ended():
            runs = self.runs(run_type)
            return len(runs) >= count and all(run["end_date"] for run in runs) and runs

        runs = wait_for(ended)
        assert [run["state"] for run in runs] == ["success"] * count
        return runs

    def task(self, run, task_id):
        return self.api(f"{RUNS}/{run['dag_run_id']}/taskInstances/{task_id}")

    def log(self, run, task_id):
        entries = self.api(f"{RUNS}/{run['dag_run_id']}/taskInstances/{task_id}/logs/1")
        return [entry["event"] for entry in entries["content"]]

    def asset(self, name):
        return next((a for a in self.api("/assets")["assets"] if a["name"] == name), None)

    def published(self):
        """The day of each published run, and whether it was a backfill, oldest first."""
        rows = self.company.sql("select whole_day, backfill from ineq.runs order by started_at")
        return list(rows.itertuples(index=False, name=None))

    def fresh(self):
        return self.company.check("wider", "freshness", as_of=YESTERDAY).passed


@pytest.fixture(scope="module")
def deployed(new_database, server_url, tmp_path_factory):
    company = Company(new_database(), tmp_path_factory.mktemp("project"))
    story(company, "wider", start_date="2026-02-01", end_date=None)
    for row in company.rows["assignments"]:  # so that day 1 counts in either zone
        row["assigned_at"] -= timedelta(1)
    gated_source(company)
    company.settings["metrics"]["sessions"]["daily"] = True
    company.settings["timezone"] = ZONE.key
    # On some days of the month the digest is due, and the scheduler sends it meanwhile.
    company.settings["alerts"] = company.settings.get("alerts", {}) | {"digest": DIGEST}
    company.settings["schedule"] = {
        "poll_minutes": 0.25,
        "retry_minutes": 0,
        "assets": ASSETS,
    }
    company.save()
    dags = shutil.copytree(folder("dags"), company.folder / "dags")
    (dags / "loader.py").write_text(LOADER)
    with (
        MailServer() as smtp,
        deployment(
            company.config,
            port=0,
            server_url=server_url,
            INEQ_WAREHOUSE_URL=company.url,
            INEQ_SMTP_URL=smtp.url,
            AIRFLOW__CORE__DAGS_FOLDER=str(dags),
            AIRFLOW__CORE__MAX_TEMPLATED_FIELD_LENGTH="1000",
        ) as servers,
    ):
        yield Deployed(company, servers, smtp)


def owners_mail(deployed):
    return [mail for mail in deployed.smtp.mails if mail.recipients == ["owner@example.com"]]


def test_one_scheduled_run_starts_and_waits_for_its_data(deployed):
    [run] = wait_for(lambda: deployed.runs("scheduled"))
    wait_for(lambda: deployed.task(run, "wait_for_data")["state"] == "up_for_reschedule")
    assert datetime.fromisoformat(run["logical_date"]).astimezone(ZONE).date() == YESTERDAY
    assert deployed.published() == []


def test_a_backfill_audits_the_days_it_names_and_alerts_nobody(deployed):
    dates = "--from-date", "2026-03-05", "--to-date", "2026-03-07"
    deployed.servers.airflow.run("backfill", "create", "--dag-id", "inequality_audit", *dates)
    deployed.finished("backfill", 3)
    days = deployed.company.sql("select distinct as_of::text from ineq.impacts order by 1")
    assert days["as_of"].tolist() == ["2026-03-05", "2026-03-06", "2026-03-07"]
    assert [backfill for _, backfill in deployed.published()] == [True] * 3
    assert deployed.company.queue() == {"wider": "increase"}
    assert [mail for mail in deployed.smtp.mails if mail.recipients != [DIGEST]] == []


def test_a_manual_run_does_not_wait_and_retries_a_task_that_is_cut_off(deployed):
    with gate(deployed.company, "runs", "new.published") as held:
        deployed.api(RUNS, logical_date=None)
        held.wait()
        deployed.company.sql("select pg_terminate_backend(%s, 60000)", held.held()[0])
    [run] = deployed.finished("manual")
    assert run["logical_date"] is None
    assert deployed.task(run, "publish")["try_number"] == 2
    assert deployed.published()[3:] == [(YESTERDAY, False)]
    assert not deployed.fresh()
    assert len(owners_mail(deployed)) == 1


def test_the_scheduled_run_goes_on_when_its_data_comes(deployed):
    assert deployed.runs("scheduled")[0]["state"] == "running"
    deployed.company.sql("insert into activity values (0, %s, 1)", YESTERDAY)
    deployed.finished("scheduled")
    assert deployed.published()[4:] == [(YESTERDAY, False)]
    assert deployed.fresh()
    assert len(owners_mail(deployed)) == 1


def test_assets_start_a_run_and_every_run_updates_the_review_asset(deployed):
    for name in ASSETS:
        deployed.api("/assets/events", asset_id=deployed.asset(name)["id"])
    deployed.finished("asset_triggered")
    assert deployed.published()[5:] == [(YESTERDAY, False)]
    queue = deployed.asset("ineq.review_queue")
    assert deployed.api(f"/assets/events?asset_id={queue['id']}")["total_entries"] == 6


def test_every_task_is_documented(deployed):
    tasks = deployed.api("/dags/inequality_audit/tasks")["tasks"]
    after = {task["task_id"]: set(task["downstream_task_ids"]) for task in tasks}
    assert after == {
        "wait_for_data": {"start_run"},
        "start_run": {"read_entries"},
        "read_entries": {"sum_powers", "count_offers"},
        "sum_powers": {"check_quality"},
        "check_quality": {"estimate_impacts"},
        "estimate_impacts": {"publish"},
        "count_offers": {"index_fairness"},
        "index_fairness": {"publish"},
        "publish": {"deliver_alerts", "dive_deeper", "update_site"},
        "deliver_alerts": set(),
        "dive_deeper": set(),
        "update_site": set(),
    }
    assert all(task["doc_md"] for task in tasks)
    assert deployed.api("/dags/inequality_audit/details")["doc_md"]


@pytest.mark.parametrize(
    ("task_id", "file"),
    [("sum_powers", "sql/power_sums.sql"), ("dive_deeper", "sql/dive/groups.sql")],
)
def test_the_rendered_tab_has_the_whole_statement_that_ran(deployed, task_id, file):
    [run] = deployed.runs("scheduled")
    fields = deployed.task(run, task_id)["rendered_fields"]
    parts = [text for name, text in fields.items() if name.startswith(file)]
    assert len(parts) > 1
    log = deployed.log(run, task_id)
    assert "".join(parts).strip() == log[log.index(f"::group::{file}") + 1].strip()


def test_an_error_that_no_retry_can_mend_fails_at_once(deployed):
    run = deployed.api(RUNS, logical_date=None, conf={"as_of": "2999-01-01"})
    wait_for(lambda: deployed.task(run, "start_run")["state"] == "failed")
    assert deployed.task(run, "start_run")["try_number"] == 1


def test_the_pages_follow_a_rotated_password(deployed):
    role, url = PasswordRole(deployed.company), make_url(deployed.company.url)
    connection = {
        "connection_id": "ineq_warehouse",
        "conn_type": "postgres",
        "host": url.query["host"],
        "schema": url.database,
        "login": role.name,
        "extra": json.dumps({"client_encoding": "latin1"}),
    }
    deployed.api("/connections", **connection, password=role.password)
    assert "wider" in deployed.page("/").text
    role.rotate()
    assert deployed.page("/").status_code == 503
    deployed.api("/connections/ineq_warehouse", "PATCH", **connection, password=role.password)
    assert "wider" in deployed.page("/").text
