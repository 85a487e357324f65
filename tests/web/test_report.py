"""The report from rows in memory, its charts and its CSV."""

import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ineq_core.report import MAX_TOLD, render_report
from ineq_core.report.formats import tick, with_code
from ineq_core.report.plot import Axis
from ineq_core.report.spreadsheet import as_csv
from ineq_core.steps.stories import Stories
from tests.company import END
from tests.web.shop import TINY_GROUP, table, words


def rows(company, view, name):
    return company.view(view, experiment=name, as_of=END).to_dict("records")


def test_it_needs_no_database_and_no_server():
    code = "import sys, ineq_core.report; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"fastapi", "sqlalchemy", "psycopg2", "airflow"} & set(loaded)


def test_a_fragment_is_one_element_and_an_untested_check_is_no_pass(audited):
    check = {"segment": "(all)", "check_name": "sample_ratio", "passed": None, "detail": "None."}
    impacts = [row | {"experiment": None} for row in rows(audited, "impacts", "feed")]
    markup = render_report(impacts, [check], notes=["<i>A note."], fragment=True).strip()
    assert markup.startswith('<div class="ineq">')
    assert "<body" not in markup
    for part in ("<i>A note.", "more unequal", "Not tested Sample ratio"):
        assert part in words(markup)
    assert "Passed" not in markup


def test_fairness_alone_and_nothing_at_all(audited):
    text = words(render_report(fairness=rows(audited, "fairness", "coupons")))
    assert "differently by plan" in text
    assert "too few users are not shown" in text
    assert TINY_GROUP not in text
    assert "Nothing was audited" in render_report()


def test_a_long_report_lists_all_and_tells_the_gravest(audited):
    [calm], [grave] = (rows(audited, "impacts", name) for name in ("button", "feed"))
    markup = render_report([calm | {"experiment": f"calm_{n}"} for n in range(70)] + [grave])
    assert markup.count("<article") == MAX_TOLD
    assert "feed More unequal" in words(markup.split("<article")[1])
    assert "calm_69" in markup


def test_reports_and_lists_lead_with_the_same_result(audited):
    stored = audited.sql("select * from ineq.headlines where newest").set_index("experiment")
    with audited.workspace() as workspace, workspace.database.transaction() as connection:
        stories = Stories(connection, workspace.project).in_brief()
    for story in stories:
        for column in ("metric", "delta", "direction"):
            assert story.headline[column] == stored.loc[story.name, column]


def test_commands_in_messages_become_code_and_the_rest_stays_text():
    assert with_code("<b> `a <i>` `") == "&lt;b&gt; <code>a &lt;i&gt;</code> `"


@given(st.lists(st.floats(-1e9, 1e9) | st.none()), st.integers(4, 6))
def test_an_axis_holds_its_values_and_a_few_distinct_ticks(values, steps):
    axis = Axis.covering("", values, tick, steps)
    assert all(0 <= axis.at(value) <= 100 for value in [*axis.ticks, *filter(None, values)])
    assert 2 <= len(set(axis.ticks.values())) == len(axis.ticks) <= steps + 3


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0")), st.floats(allow_nan=False))
def test_csv_keeps_text_and_numbers(text, number):
    [row] = table(as_csv([{"text": text, "number": number}]))
    assert row["text"] in (text, f"'{text}")
    assert not row["text"].lstrip().startswith(tuple("=+-@"))
    assert float(row["number"]) == number


@pytest.mark.parametrize("formula", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1", " =1"])
def test_csv_disarms_formulas(formula):
    assert table(as_csv([{"note": formula}])) == [{"note": f"'{formula}"}]
