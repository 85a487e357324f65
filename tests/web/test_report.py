"""The report from rows in memory, its charts and its CSV."""

import subprocess
import sys
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ineq_core.report
from ineq_core.audit.model import Audit, Check
from ineq_core.report.formats import tick, with_code
from ineq_core.report.html import MAX_TOLD, render_report
from ineq_core.report.plot import Axis
from ineq_core.report.rows import audits_of
from ineq_core.report.spreadsheet import as_csv
from ineq_core.report.story import Story, gravest_first
from ineq_core.store.lists import experiments
from ineq_core.stories import shown_audits
from tests.company import END
from tests.web.shop import TINY_GROUP, table, words

VIEWS = ("impacts", "checks", "fairness")


@pytest.fixture(scope="module")
def audits(audited):
    with audited.workspace() as workspace, workspace.database.transaction() as connection:
        return {each.experiment: each for each in shown_audits(connection, workspace.project, END)}


def report(*audits, **options):
    return render_report(gravest_first(map(Story, audits)), "Report", **options)


def test_it_needs_no_database_and_no_server():
    code = "import sys, ineq_core.report.html; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"fastapi", "sqlalchemy", "psycopg2", "airflow"} & set(loaded)


def test_a_fragment_is_one_element_and_an_untested_check_is_no_pass(audits):
    check = Check("(all)", "sample_ratio", None, None, "None.", None, None)
    lone = replace(audits["feed"], checks=[check], facts=None)
    markup = report(lone, notes=["<i>A note."], fragment=True).strip()
    assert markup.startswith('<div class="ineq">')
    assert "<body" not in markup
    for part in ("<i>A note.", "more unequal", "Not tested Sample ratio"):
        assert part in words(markup)
    assert "Passed" not in markup


def test_fairness_alone_and_nothing_at_all(audits):
    text = words(report(replace(audits["coupons"], impacts=[], ranked=[])))
    assert "differently by plan" in text
    assert "too few users are not shown" in text
    assert TINY_GROUP not in text
    assert "Nothing was audited" in report()
    assert "not a pass" in report(Audit.of("empty", "not_audited", [], [], []))


def test_a_long_report_lists_all_and_tells_the_gravest(audits):
    calm = (replace(audits["button"], experiment=f"calm_{n}") for n in range(70))
    markup = report(*calm, audits["feed"])
    assert markup.count("<article") == MAX_TOLD
    assert "feed More unequal" in words(markup.split("<article")[1])
    assert "calm_69" in markup


def test_reports_and_lists_lead_with_the_same_result(audited, audits):
    with audited.workspace() as workspace, workspace.database.transaction() as connection:
        listed = experiments().page(connection, 1).rows
    assert {each.experiment: replace(each, record={}) for each in listed} == {
        name: audit.headline for name, audit in audits.items()
    }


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


def test_rows_of_the_views_make_a_report_with_the_stored_judgements(audited, audits):
    views = [audited.view(name, as_of=END).to_dict("records") for name in VIEWS]
    for audit in audits_of(*views, min_group_units=30):
        stored = audits[audit.experiment]
        assert (audit.verdict, audit.ranked) == (stored.verdict, stored.ranked)
    text = words(ineq_core.report.render_report(*views, title="Mine"))
    for part in ("Mine", "8 experiments, 6 flagged", "users lost", "differently by plan"):
        assert part in text
    assert "4,321" not in text
    for alone in VIEWS:
        rows = {alone: views[VIEWS.index(alone)]}
        assert ineq_core.report.render_report(**rows, fragment=True).strip().startswith("<div")
    assert "Nothing was audited" in ineq_core.report.render_report()
