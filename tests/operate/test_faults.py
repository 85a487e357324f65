"""Real processes, killed or cut off from a real Postgres at each step."""

import shutil
import threading

import pytest

from ineq_core.errors import IneqError, InputError
from ineq_core.steps import pipeline
from ineq_core.steps.finish import publish_once
from ineq_core.steps.inequality import sum_powers
from ineq_core.steps.start import start_run
from ineq_core.store.embedded import EmbeddedPostgres
from tests.alerts.servers import MailServer
from tests.company import END, Company, day
from tests.operate.gates import gate, gated_source, running, wait_for
from tests.operate.state import assert_same, populate, results, scratch_tables
from tests.stories import decide, prepare, review, story

# Where each step is held: the table and the row that it writes, or else the source that it reads.
BEFORE_COMMIT = {
    "start_run": ("run_parts", "new.name = 'experiments'"),
    "read_entries": ("run_parts", "new.name = 'designs'"),
    "sum_powers": (),
    "count_offers": ("run_parts", "new.name like 'offer%'"),
    "check_quality": ("run_parts", "new.name = 'checks'"),
    "estimate_impacts": ("run_parts", "new.name = 'impacts'"),
    "index_fairness": ("run_parts", "new.name = 'fairness'"),
    "publish": ("runs", "new.published"),
}
AFTER_COMMIT = {"alerts": ("outbox", "new.state <> 'pending'"), "deep_dive": ("deep_dives",)}


def reviewed_on_day_five(company):
    """A person has worked on one finding. The final day will bring a second."""
    populate(company)
    story(company, "late", {10: (2, 28)})
    gated_source(company)
    company.audit(day(5))
    decide(company, "wider", status="investigating", note="Asked the team.")
    return company


def persons_work(company):
    row = review(company, "wider")
    history = company.sql("select * from ineq.review_changes where changed_by = 'analyst'")
    return row.status, row.notes, history.to_dict()


@pytest.fixture(scope="module")
def undisturbed(new_database, tmp_path_factory):
    company = reviewed_on_day_five(Company(new_database(), tmp_path_factory.mktemp("calm")))
    company.audit(END, save=False)
    assert company.queue() == {"wider": "increase", "late": "increase"}
    assert all(len(rows) for rows in results(company).values())
    return results(company)


def assert_recovers(company, undisturbed, work):
    # The server takes a moment to see that its client has gone.
    ours = "application_name = 'ineq' and datname = current_database()"
    wait_for(lambda: company.sql(f"select pid from pg_stat_activity where {ours}").empty)
    company.audit(END, save=False)
    assert_same(results(company), undisturbed)
    assert company.queue() == {"wider": "increase", "late": "increase"}
    assert persons_work(company) == work
    assert scratch_tables(company) == []
    dived = company.sql("select distinct experiment from ineq.deep_dives where as_of = %s", END)
    assert set(dived["experiment"]) == {"wider", "late"}


@pytest.mark.parametrize("step", [*BEFORE_COMMIT, *AFTER_COMMIT])
def test_a_killed_run_loses_nothing(company, undisturbed, step):
    reviewed_on_day_five(company)
    before, work = results(company), persons_work(company)
    with (
        gate(company, *(BEFORE_COMMIT | AFTER_COMMIT)[step]) as held,
        running(company, "run", "--as-of", END) as process,
    ):
        held.wait(process)
        # What a reader sees meanwhile is all of the run or none of it.
        assert_same(results(company), before if step in BEFORE_COMMIT else undisturbed)
        assert ("late" in company.queue()) == (step in AFTER_COMMIT)
        if step == "sum_powers":
            wait_for(lambda: scratch_tables(company))
        process.kill()
        assert process.wait() == -9
    assert scratch_tables(company)
    assert_recovers(company, undisturbed, work)
    assert len(company.sql("select 1 from ineq.outbox where experiment = 'late'")) == 1


@pytest.mark.parametrize("step", ["sum_powers", "publish"])
def test_a_crash_of_postgres_loses_nothing(tmp_path, undisturbed, step):
    server = EmbeddedPostgres(tmp_path / "server")
    with server.running() as url:
        company = reviewed_on_day_five(Company(url, tmp_path))
        before, work = results(company), persons_work(company)
        with (
            gate(company, *BEFORE_COMMIT[step]) as held,
            running(company, "run", "--as-of", END) as process,
        ):
            held.wait(process)
            server.stop("immediate")
            server.start()
            _, errors = process.communicate()
        assert process.returncode == 1
        assert "Error: " in errors and "Traceback" not in errors
        assert_same(results(company), before)
        assert_recovers(company, undisturbed, work)
    shutil.rmtree((server.home / "postgres").resolve())


@pytest.mark.parametrize("days", [(14, 14), (14, 12)])
def test_two_runs_at_once(company, new_database, tmp_path_factory, days):
    gated_source(populate(company))
    company.save()
    with (
        MailServer() as smtp,
        gate(company) as held,
        running(company, "run", "--as-of", day(days[0]), INEQ_SMTP_URL=smtp.url) as one,
        running(company, "run", "--as-of", day(days[1]), INEQ_SMTP_URL=smtp.url) as other,
    ):
        # Both are in the middle of their SQL, in a schema that both set out to create.
        wait_for(lambda: len({name.split("_")[1] for name in scratch_tables(company)}) == 2, one)
        held.open()
        for process in (one, other):
            _, errors = process.communicate()
            assert process.returncode == 0, errors
    in_turn = populate(Company(new_database(), tmp_path_factory.mktemp("in_turn")))
    for number in days:
        in_turn.audit(day(number))
    assert_same(results(company), results(in_turn))
    assert review(company, "wider").as_of == END
    assert [mail.recipients for mail in smtp.mails] == [["owner@example.com"]]
    assert scratch_tables(company) == []


def test_a_slow_run_does_not_replace_one_that_began_later(company):
    populate(company).save()
    slow = prepare(company, 14)
    company.sql("update activity set sessions = 0 where sessions in (8, -8)")
    company.audit(save=False)
    newer = results(company)
    assert company.impact("wider").verdict == "no_evidence"
    with company.workspace() as workspace:
        publish_once(workspace, slow)
    assert_same(results(company), newer)
    assert company.queue() == {}


def test_every_step_can_be_repeated(company, new_database, tmp_path_factory):
    once = populate(Company(new_database(), tmp_path_factory.mktemp("once")))
    once.audit()
    populate(company).save()
    with company.workspace() as workspace:
        start_run(workspace, END)
        run_key = start_run(workspace, END)
        for step in (*pipeline.STEPS, *pipeline.FOLLOW_UPS.values()):
            step(workspace, run_key)
            step(workspace, run_key)
        with pytest.raises(InputError, match="has published its results"):
            sum_powers(workspace, run_key)
    assert_same(results(company), results(once))
    assert len(company.sql("select 1 from ineq.outbox where experiment = 'wider'")) == 1
    assert company.sql("select name from ineq.run_parts where run_key = %s", run_key).empty


def test_a_run_does_not_mix_two_project_files(company):
    populate(company).save()
    run_key = prepare(company, 14)
    company.settings["epsilon"] = 0.5
    company.save()
    with company.workspace() as workspace, pytest.raises(InputError, match="file has changed"):
        publish_once(workspace, run_key)
    assert company.view("impacts").empty


def test_failed_alerts_cost_neither_results_nor_deep_dives(company):
    populate(company).audit(day(1))
    company.sql("alter table ineq.outbox add check (state = 'pending') not valid")
    with pytest.raises(IneqError, match="The results are saved, but sending alerts failed"):
        company.audit(save=False)
    assert company.impact("wider", as_of=END).verdict == "increase"
    assert len(company.sql("select 1 from ineq.deep_dives where experiment = 'wider'"))


def test_sources_that_change_meanwhile_give_possible_numbers(company):
    populate(company).save()
    # A correction that outlived its row would leave a negative total, which gets no numbers.
    company.sql("update activity set sessions = abs(sessions)")
    stop, changes = threading.Event(), []

    def churn():
        with company.cursor() as cursor:
            for table in ("activity", "assignments", "units", "offers"):
                cursor.execute(f"create table all_{table} as table {table}")
            while not stop.is_set():
                for table in ("activity", "assignments", "units", "offers"):
                    cursor.execute(
                        f"select setseed({len(changes) % 100 / 100}); delete from {table};"
                        f"insert into {table} select * from all_{table}"
                        f" where random() < {(1, 0.6, 0.9)[len(changes) % 3]}"
                    )
                    changes.append(table)

    writer = threading.Thread(target=churn)
    writer.start()
    try:
        for number in range(9, 15):
            company.audit(day(number), save=False)
    finally:
        stop.set()
        writer.join()
    impacts = company.view("impacts").infer_objects()
    assert len(changes) > 24 and impacts["n_control"].nunique() > 2
    shares = impacts.filter(regex="atkinson|active_share|p_value").astype(float).stack().dropna()
    assert len(impacts) == impacts["delta"].count() == 12 and shares.between(0, 1).all()
    assert (impacts.filter(regex="^variance|std_error").astype(float).fillna(0) >= 0).all().all()
    assert (impacts["equivalent_control"] <= impacts["mean_control"]).all()
    assert impacts[["n_control", "n_treatment"]].max().max() <= 200
    assert (company.view("fairness")["value"].dropna() >= 0).all()
