"""`ineq init`, `validate` and `run`, as processes."""

import json

import pytest

from tests.company import END, counts


@pytest.fixture
def audited(company):
    company.simple("widens [bold]", [5] * 200, [1, 9] * 100)
    company.simple("neutral", counts(200), counts(200, 1))
    company.audit()
    return company


def test_the_starter_file_validates_and_runs(audited):
    before = audited.view("impacts")
    assert audited.cli("init").returncode == 2
    audited.config.unlink()
    assert audited.cli("init").returncode == 0
    assert "Experiments: 2" in audited.cli("validate").stdout

    table = audited.cli("run", "--as-of", END)
    assert "widens [bold]" in table.stdout
    assert "Queued for review: 1 increase" in table.stdout
    rows = json.loads(
        audited.cli("run", "--as-of", END, "--experiment", "neutral", "--json").stdout
    )
    assert [(row["experiment"], row["as_of"]) for row in rows] == [("neutral", str(END))]
    assert list(rows[0]) == list(before.columns)
    assert audited.view("impacts")["delta"].tolist() == pytest.approx(before["delta"].tolist())


def test_a_date_is_replaced_whole(audited):
    audited.sql("delete from experiments where experiment = 'neutral'")
    audited.audit(save=False)
    for view in ("impacts", "checks"):
        assert set(audited.view(view)["experiment"]) == {"widens [bold]"}


def test_failures_give_one_message_and_leave_results_alone(audited):
    before = audited.view("impacts")

    def fails(status, cause, *arguments, **environment):
        done = audited.cli("run", "--as-of", END, *arguments, **environment)
        assert (done.returncode, done.stdout) == (status, "")
        assert cause in done.stderr
        assert "Traceback" not in done.stderr
        assert "hunter2" not in done.stderr

    nowhere = f"postgresql://me:hunter2@/db?host={audited.folder}"
    fails(1, "Cannot connect to Postgres", INEQ_WAREHOUSE_URL=nowhere)
    fails(2, "must look like postgresql://", INEQ_WAREHOUSE_URL="mysql://me:hunter2@localhost/db")
    fails(2, "ineq init", "--config", "absent.yaml")
    fails(2, "Did you mean 'neutral'?", "--experiment", "nuetral")
    audited.sql("alter table assignments rename variant to variant_name")
    fails(2, "`assignments` has no column 'variant'. Did you mean 'variant_name'?")
    assert audited.view("impacts").to_dict() == before.to_dict()
