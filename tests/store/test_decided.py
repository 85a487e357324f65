"""What judging decides is stored, is the same in every face, and is filled in for old rows."""

from runpy import run_path

import pandas as pd
import pytest
from alembic.migration import MigrationContext
from alembic.operations import Operations

from ineq_core import IneqError, compare
from ineq_core.resources import folder
from ineq_core.store.database import copy_into
from tests.company import Company, counts
from tests.web.shop import words

EVEN = [10, 20] * 200
ARMS = {
    "wider": (EVEN, [2, 28] * 200),
    "poorer": ([2, 28] * 200, [5, 6] * 200),
    "converts": ([0, 0, 0, 1] * 200, [0, 0, 1, 1] * 200),
    "middle": ([10, 20] * 500, [15, 20] * 500),
    "same": (EVEN, EVEN),
    "tiny": (counts(20), counts(20)),
}
_UNDO_0008 = """
    alter table ineq.impact_results drop leading_scope, drop users_lost, drop driver, drop position;
    alter table ineq.audits drop verdict;
    alter table ineq.headlines add sitewide boolean;
    update ineq.headlines set kind = null where kind in ('no_evidence', 'not_audited');
    alter table ineq.tracked_findings drop last_day;
    update ineq.tracked_findings set evidence = evidence - %(new)s;
    update ineq.reviews set evidence = evidence - %(new)s;
"""


@pytest.fixture(scope="module")
def audited(new_database, tmp_path_factory):
    company = Company(new_database(), tmp_path_factory.mktemp("decided"))
    for name, arms in ARMS.items():
        company.simple(name, *arms)
    company.experiment("partly", {"control": 20, "treatment": 20, "rare": 1})
    for variant, values in {"control": EVEN, "treatment": EVEN, "rare": EVEN[:20]}.items():
        company.arm("partly", variant, values)
    company.units([1] * 8000)
    company.settings["epsilon"] = [0.2, 0.5]
    company.audit()
    return company


def test_each_judgement_is_stored(audited):
    audits = audited.sql("select experiment, verdict from ineq.audits")
    assert (
        dict(audits.to_numpy()).items()
        >= {
            "wider": "increase",
            "middle": "increase",
            "same": "no_evidence",
            "tiny": "not_audited",
            "partly": "not_audited",
        }.items()
    )
    first = audited.sql("select * from ineq.impact_results where position = 0")
    first = first.set_index("experiment")
    assert first.loc[["wider", "middle"], "leading_scope"].tolist() == ["within", "sitewide"]
    assert first.loc[["poorer", "middle"], "users_lost"].tolist() == [True, False]
    drivers = first.loc[["wider", "poorer", "converts"], "driver"]
    assert drivers.tolist() == ["wider", "narrower", "activity"]
    assert first.loc["partly", "variant"] == "treatment"


def test_the_migration_decides_old_rows_as_a_run_does(audited):
    tables = ("impact_results", "audits", "headlines", "tracked_findings", "reviews")

    def stored():
        whole = "select to_jsonb(t) as row from ineq.{} t order by 1"
        return {name: audited.sql(whole.format(name))["row"].tolist() for name in tables}

    before = stored()
    with audited.cursor() as cursor:
        cursor.execute(_UNDO_0008, {"new": ["leading_scope", "users_lost", "driver"]})
    with (
        audited.workspace() as workspace,
        workspace.database.transaction() as connection,
        Operations.context(MigrationContext.configure(connection)),
    ):
        run_path(str(folder("sql") / "migrations/versions/0008_decided.py"))["upgrade"]()
    assert stored() == before


def test_a_file_that_is_partly_audited_is_no_pass_in_any_face():
    data = {"v": ["control"] * 400 + ["treatment"] * 400, "x": EVEN * 2, "refunds": [-1] * 800}
    result = compare(data, variant="v", metric=["x", "refunds"])
    page = words(result.to_html())
    assert result.verdict == "not_audited"
    assert "Inequality in refunds was not audited" in page
    assert "1 other result could be audited, with no flag" in page
    assert "Nothing to do" not in page


@pytest.mark.parametrize(("fewest", "shown"), [(10, False), (3, True)])
def test_a_tiny_arm_is_masked_alike_in_text_chart_and_report(fewest, shown):
    data = {"v": ["control"] * 3 + ["treatment"] * 3, "x": [1, 2, 3, 2, 4, 9]}
    result = compare(data, variant="v", metric="x", thresholds={"min_group_units": fewest})
    assert result.rows()[0]["lift"] == pytest.approx(1.5)
    assert ["+150.0%" in face for face in (repr(result), result.to_html())] == [shown] * 2
    assert len(result.plot().collections) == shown


def test_a_column_that_the_table_lacks_is_refused(audited):
    rows = pd.DataFrame({"settings_id": ["a"], "settings": ["{}"], "surprise": [1]})
    with (
        pytest.raises(IneqError, match="surprise"),
        audited.workspace() as workspace,
        workspace.database.transaction() as connection,
    ):
        copy_into(connection, "audit_settings", rows)
