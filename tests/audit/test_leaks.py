"""A cell's value, and the name of a tiny group, reach nothing that people read."""

import logging
import traceback
from typing import get_args

import pytest

from ineq_core.errors import IneqError
from ineq_core.stories import View, write_up
from tests.alerts.conftest import smtp, webhook  # noqa: F401
from tests.company import START, counts, day
from tests.stories import FALLBACK
from tests.web.shop import PAGES, address, client_of

MARKER = "marker4111@example.org"
COLUMNS = {
    "activity": "unit_id day sessions",
    "units": "unit_id joined_on tier",
    "offers": "experiment unit_id day amount",
    "labels": "experiment unit_id label",
    "assignments": "experiment unit_id variant assigned_at segment",
    "variants": "experiment variant weight segment valid_from",
    "experiments": "experiment owner start_date end_date control traffic description",
}


def shop(company):
    """A flagged experiment, with every source."""
    company.settings |= {
        "attributes": ["tier"],
        "alerts": {"sender": "audits@example.com", "fallback": FALLBACK},
    }
    company.experiment("e", traffic=1.0, description="A test")
    company.rows["variants"] = []
    company.weights("e", {"control": 1, "treatment": 1}, segment="", valid_from=START)
    for variant, values in {"control": counts(200), "treatment": counts(200, 1) ** 2}.items():
        ids = company.units(values.clip(max=300), joined_on=day(-9), tier=["a", "b"] * 100)
        company.assign("e", variant, ids, segment="web")
        company.add("offers", experiment="e", unit_id=ids[:90], day=day(2), amount=5.0)
        company.add("labels", experiment="e", unit_id=ids, label=["0", "0", "1", "1"] * 50)


def audit(company):
    """Returns the error, as a log would have it."""
    try:
        company.audit()
    except IneqError as error:
        return "".join(traceback.format_exception(error))
    return ""


def published(company):
    views = company.sql("select viewname from pg_views where schemaname = 'ineq'")["viewname"]
    rows = [company.sql(f"select cast(v as text) from ineq.{name} v").to_csv() for name in views]
    with company.workspace() as workspace:
        return "".join(rows) + write_up(workspace)


def served(company):
    """The app's lists, and each experiment's page and downloads."""
    views = (f"/experiment/{view}.csv" for view in get_args(View))
    paths = ["/experiment", "/experiment/report.html", *views]
    names = set(company.view("checks")["experiment"])
    pages = [page for page in PAGES if not page.startswith("/experiment?")]
    pages += [address(name, path) for name in names for path in paths]
    with client_of(company) as client:
        answers = [client.get(page) for page in pages]
    assert {answer.status_code for answer in answers} == {200}
    return "".join(answer.text for answer in answers)


def told(smtp, webhook, caplog):  # noqa: F811
    mails = (mail["Subject"] + mail.get_body().get_content() for mail in smtp.mails)
    return "".join(mails) + str(webhook.posts) + caplog.text


def test_a_bad_value_in_any_column_is_told_by_kind_and_place(anywhere, smtp, webhook, caplog):  # noqa: F811
    caplog.set_level(logging.DEBUG, "ineq")
    shop(anywhere)
    for table in COLUMNS:
        for number, row in enumerate(anywhere.rows[table]):
            row["cell"] = "0" if number else MARKER
    assert not audit(anywhere)
    columns = [(table, name) for table, names in COLUMNS.items() for name in names.split()]
    # Spark takes seconds for each audit.
    for table, bad in columns[2:21:6] if anywhere.engine == "spark" else columns:
        others = ", ".join(name for name in COLUMNS[table].split() if name != bad)
        select = (
            f"select case when cast(cell as int) = 0 then {bad} end as {bad}, {others} from {table}"
        )
        facts = table == "activity"
        anywhere.settings["sources"] = {} if facts else {table: select}
        anywhere.settings["metrics"]["sessions"]["source"] = select if facts else "activity"
        said = audit(anywhere) + published(anywhere)
        if anywhere.engine == "postgres" and bad == "unit_id":
            said += served(anywhere)

        assert MARKER not in said, (table, bad)
        place = f"the column {bad} of {'its SELECT' if facts else f'`{table}`'}"
        assert f"not of the type to which it is cast, in {place}" in said, (table, bad)
    assert smtp.mails and webhook.posts
    assert MARKER not in told(smtp, webhook, caplog)


def test_stray_values_and_tiny_groups_have_no_name(company, smtp, webhook, caplog):  # noqa: F811
    caplog.set_level(logging.DEBUG, "ineq")
    shop(company)
    [alone, stray] = company.units([3, 4], joined_on=day(-9), tier=[MARKER, "a"])
    company.assign("e", "treatment", [alone], segment=MARKER)
    company.assign("e", MARKER, [stray], segment=MARKER)
    company.assign(MARKER, "control", [stray])
    company.add("offers", experiment=["e", MARKER], unit_id=alone, day=day(2), amount=1.0)
    company.add("labels", experiment="e", unit_id=alone, label=MARKER)
    for column in ("start_date", "end_date", "control", "traffic", "assigned_from"):
        company.experiment(column, **{column: MARKER})
    company.experiment("weight", {"control": MARKER, "treatment": 1})
    for table in ("experiments", "variants"):
        company.rows[table] = [{k: v and str(v) for k, v in r.items()} for r in company.rows[table]]
    assert not audit(company)

    assert company.impact("e", "(other)").n_treatment == 1
    assert company.queue()["e"] == "increase"
    outputs = [
        company.cli(*command.split())
        for command in (
            "run --as-of 2026-03-14 --json",
            "dive e --json",
            "export fairness",
            "export checks",
        )
    ]
    assert [done.returncode for done in outputs] == [0] * 4, outputs
    said = published(company) + told(smtp, webhook, caplog) + served(company)
    assert "names that few units have (1 offer)" in said
    assert MARKER not in said + "".join(done.stdout + done.stderr for done in outputs)


@pytest.mark.parametrize("column", ["sessions", "day"])
def test_a_bad_cell_of_a_csv_source_is_told_by_its_row(company, column):
    company.engine = "duckdb"
    company.simple("e", counts(5), counts(5))
    del company.rows["activity"]
    row = {"unit_id": "1", "day": "2026-03-01", "sessions": "1"}
    lines = (row.keys(), row.values(), (row | {column: MARKER}).values())
    (company.folder / "activity.csv").write_text("\n".join(map(",".join, lines)))
    said = audit(company) or published(company)

    assert f"column '{column}', row 3" in said.replace("''", "'")
    assert MARKER not in said


def test_escape_characters_in_names_reach_no_terminal(company):
    name = "\x1b[2J\x9b31m\x1b]0;title\x07[red]"
    company.settings["metrics"] = {f"m{name}": {"source": "activity", "value": "sessions"}}
    company.experiment(f"e{name}", {"control": 1, f"t{name}": 1}, owner=name, description=name)
    company.arm(f"e{name}", "control", counts(200), segment=name)
    company.arm(f"e{name}", f"t{name}", counts(200, 1) ** 2, segment=name)
    company.experiment(f"broken{name}", {name: 1, "b": 1}, end_date=None)
    company.save()

    for command in ("run --as-of 2026-03-14", "validate", "review list", "review show e"):
        done = company.cli(*command.split())
        said = done.stdout + done.stderr
        assert "[red]" in said
        assert not {"\x1b", "\x9b", "\x07"} & set(said), command
