"""The DAG in a real Airflow, with no scheduler."""

import pytest

from ineq_core.deploy.airflow import run_dag_once
from ineq_core.errors import IneqError
from tests.alerts.servers import MailServer
from tests.company import END, Company, counts
from tests.operate.gates import wait_for
from tests.operate.state import assert_same, populate, results

AWKWARD = "x'); drop table units; -- {{ 1/0 }} <b>50%</b>"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("airflow")


def test_the_dag_and_the_cli_give_the_same_rows(company, new_database, tmp_path_factory, home):
    populate(company, AWKWARD).save()
    password = "pa55-of-the-warehouse"
    url = company.url.replace("postgres@", f"postgres:{password}@")
    log = run_dag_once(home, company.config, END, AIRFLOW_CONN_INEQ_WAREHOUSE=url).read_text()

    by_hand = populate(Company(new_database(), tmp_path_factory.mktemp("cli")), AWKWARD)
    by_hand.save()
    assert by_hand.cli("run", "--as-of", END).returncode == 0
    assert all(len(rows) for rows in results(company).values())
    assert_same(results(company), results(by_hand))
    assert company.queue() == by_hand.queue() == {AWKWARD: "increase"}
    dives = "select experiment, metric, variant from ineq.deep_dives"
    assert company.sql(dives).values.tolist() == by_hand.sql(dives).values.tolist() != []

    task = log.partition("task_id=sum_powers")[2].partition("end task task_id=sum_powers")[0]
    assert "sql/power_sums.sql" in task and "group by" in task.lower()
    assert "Great Expectations checkpoint" in log
    assert "is queued as increase, and its review is new: http://127.0.0.1:8000/experiment?" in log
    assert password not in log


def test_a_run_reads_the_log_once_and_leaves_only_the_kept_tables(company, home):
    """Sums, offers, a mismatch's daily splits and a dive: all that need the entries."""
    populate(company).simple("lopsided", counts(400), counts(200))
    company.settings["engine"] = {"workers": 1}  # each worker scans for its own share of the units
    company.save()
    tables = "select tablename from pg_tables where schemaname = 'ineq' order by 1"
    with company.workspace():
        before = company.sql(tables)
    run_dag_once(home, company.config, END, AIRFLOW_CONN_INEQ_WAREHOUSE=company.url)

    assert company.queue() == {"wider": "increase", "lopsided": "data_quality"}
    assert "by day" in company.check("lopsided", "sample_ratio").detail
    assert len(company.view("fairness")) and len(company.view("deep_dives"))
    # A session reports what it has read as it ends.
    sessions = (
        "select pid from pg_stat_activity"
        " where datname = current_database() and application_name = 'ineq'"
    )
    wait_for(lambda: company.sql(sessions).empty)
    read = company.sql("select seq_tup_read from pg_stat_user_tables where relname = 'assignments'")
    assert read.iloc[0, 0] == len(company.rows["assignments"])
    assert {*company.sql(tables)["tablename"]} == {*before["tablename"], "kept_00", "kept_01"}


def test_undelivered_alerts_fail_the_run_and_lose_nothing(company, home):
    populate(company).save()
    settings = {"AIRFLOW_CONN_INEQ_WAREHOUSE": company.url}
    with MailServer() as smtp, pytest.raises(IneqError, match="`airflow dags test` failed"):
        smtp.refuse["owner@example.com"] = "451 Try again later"
        run_dag_once(home, company.config, END, **settings, INEQ_SMTP_URL=smtp.url)
    assert "Some alerts were not delivered" in (home / "dags.log").read_text()
    assert company.queue() == {"wider": "increase"}
    assert len(company.sql("select 1 from ineq.deep_dives"))
    assert company.sql("select state from ineq.outbox")["state"].tolist() == ["pending"]


def test_a_missing_connection_is_named(company, home):
    populate(company).save()
    with pytest.raises(IneqError):
        run_dag_once(home, company.config, END)
    assert "Airflow has no connection ineq_warehouse" in (home / "dags.log").read_text()
    assert not (company.folder / ".ineq").exists()


def test_an_asset_that_airflow_refuses_is_named_by_the_run(company, home):
    populate(company).settings["schedule"] = {"assets": ["postgres://example.com/no_table"]}
    company.save()
    with pytest.raises(IneqError):
        run_dag_once(home, company.config, END, AIRFLOW_CONN_INEQ_WAREHOUSE=company.url)
    log = (home / "dags.log").read_text()
    assert "AirflowFailException: schedule.assets has a URI that Airflow refuses" in log
