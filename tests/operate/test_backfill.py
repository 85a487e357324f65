import json
from datetime import timedelta

import pytest

from ineq_core.config import load_project
from ineq_core.errors import IneqError, InputError
from ineq_core.steps.backfill import backfill
from tests.alerts.servers import MailServer
from tests.company import END, START, Company, day, noon
from tests.operate.gates import gate, running
from tests.operate.state import assert_same, populate, results
from tests.stories import SAME, story

RANGE = "--from", day(5), "--to", day(12)
ENDS = {"first": day(5), "second": day(8), "twin": day(8), "third": day(12)}


def history(company):
    for name, end in (ENDS | {"before": day(4), "after": day(13), "running": None}).items():
        story(company, name, {1: SAME} if name == "twin" else None, end_date=end)
    company.save()
    return company


def audited(company):
    rows = company.sql("select experiment, audited_at from ineq.audits")
    return dict(zip(rows["experiment"], rows["audited_at"], strict=True))


def run_backfill(company, first=5, last=12, **options):
    with company.workspace() as workspace:
        return backfill(workspace, day(first), day(last), **options)


@pytest.fixture
def interrupted(company):
    """A backfill failed at the last of its four experiments."""
    run_backfill(history(company), 1, 2)
    company.sql("alter table ineq.audits add constraint fault check (experiment <> 'third')")
    with pytest.raises(IneqError, match="fault"):
        run_backfill(company, batch_size=1)
    company.sql("alter table ineq.audits drop constraint fault")
    return company


def test_each_experiment_is_audited_at_its_end_and_nobody_is_alerted(
    company, new_database, tmp_path_factory
):
    with MailServer() as smtp:
        done = history(company).cli("backfill", *RANGE, "--json", INEQ_SMTP_URL=smtp.url)
    rows = json.loads(done.stdout)
    assert {row["experiment"]: row["as_of"] for row in rows} == {n: str(d) for n, d in ENDS.items()}
    assert company.queue() == dict.fromkeys(["first", "second", "third"], "increase")
    assert smtp.mails == [] and company.sql("select 1 from ineq.outbox").empty
    assert len(set(audited(company).values())) == 1, "one run serves all three days"
    dived = company.sql("select distinct experiment from ineq.deep_dives")
    assert set(dived["experiment"]) == set(company.queue())

    daily = history(Company(new_database(), tmp_path_factory.mktemp("daily")))
    for name, end in ENDS.items():
        daily.audit(end, save=False, experiment=name)
    assert_same(results(company), results(daily))


def test_a_past_day_ignores_what_is_dated_later(company):
    populate(company)
    for row in company.rows["units"]:
        row["joined_on"] = START
    company.rows["activity"] = [row for row in company.rows["activity"] if row["day"] <= day(6)]
    company.audit(day(6))
    on_the_day = results(company)

    later = company.units([900] * 50, on=7, country="it", joined_on=day(7))
    company.assign("flat", "treatment", later, on=7)
    company.add("activity", unit_id=range(1, 800), day=day(7), sessions=50.0)
    company.add("offers", experiment="flat", unit_id=range(401, 800), day=day(7), amount=99.0)
    company.add(
        "assignments", experiment="wider", unit_id=range(1, 99), variant="treatment",
        assigned_at=noon(7),
    )  # fmt: skip
    company.audit(day(6), backfill=True)
    assert_same(results(company), on_the_day)


def test_a_killed_backfill_resumes(company):
    run_backfill(history(company), 1, 2)
    arguments = "backfill", *RANGE, "--batch-size", 3
    with (
        gate(company, "audits", "new.experiment = 'third'") as held,
        running(company, *arguments) as process,
    ):
        held.wait(process)
    before = audited(company)
    assert set(before) == {"first", "second", "twin"}

    done = company.cli(*arguments)
    assert "3 of 4 experiments done" in done.stderr
    assert "4 (3 done before the interruption)" in done.stdout and "3 increase" in done.stdout
    assert audited(company).items() > before.items()
    dived = company.sql("select distinct experiment from ineq.deep_dives")
    assert set(dived["experiment"]) == {"first", "second", "third"}


def test_a_finished_range_is_audited_afresh(company):
    run_backfill(history(company))
    company.sql("update activity set sessions = 0 where sessions in (8, -8)")
    assert run_backfill(company).resumed == 0
    assert set(company.view("impacts")["verdict"]) == {"no_evidence"}


def test_restart_forgets_the_progress(interrupted):
    assert run_backfill(interrupted, restart=True).resumed == 0


def test_another_range_resumes_what_it_shares(interrupted):
    assert run_backfill(interrupted, 8, 13).resumed == 2


def test_new_settings_are_not_resumed(interrupted):
    interrupted.settings["epsilon"] = 0.5
    interrupted.save()
    assert run_backfill(interrupted).resumed == 0
    assert set(interrupted.view("impacts")["epsilon"]) == {0.5}


def test_new_metadata_is_not_resumed(interrupted):
    interrupted.sql("update variants set weight = 9 where experiment = 'first' and variant < 'd'")
    assert run_backfill(interrupted).resumed == 2
    assert interrupted.queue()["first"] == "data_quality"


def test_a_backwards_range_is_refused(company):
    with pytest.raises(InputError, match="is after --to"):
        run_backfill(history(company), 12, 5)


@pytest.mark.parametrize("command", [("run", "--as-of"), ("backfill", "--from", END, "--to")])
def test_a_day_that_has_not_ended_is_refused(company, command):
    # The command has a day to get here, in case midnight passes.
    tomorrow = load_project(history(company).config).yesterday() + timedelta(days=2)
    done = company.cli(*command, tomorrow)
    assert done.returncode == 2 and f"{tomorrow} has not ended" in done.stderr
    assert company.view("impacts").empty
