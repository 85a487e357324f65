import pytest

from ineq_core.errors import InputError
from tests.company import counts


def test_what_is_missing_is_named_with_its_fix(anywhere):
    anywhere.simple("e", counts(5), counts(5))
    anywhere.add("offers", price=1)
    sound = anywhere.settings | {"sources": {"offers": False}}
    problems = {
        "sources.assignments": {"sources": {"assignments": "exposures", "offers": False}},
        "sources.units": {"sources": {"units": "members", "offers": False}},
        "sources.offers: false": {"sources": {}},
        "no column 'country'": {"attributes": ["country"]},
        "Did you mean 'sessions'": {"metrics": {"m": {"source": "activity", "value": "sesions"}}},
        "is date, not a number": {"metrics": {"m": {"source": "activity", "value": "day"}}},
        "'day' as text": {
            "metrics": {"m": {"source": "select unit_id, 'x' as day from activity", "value": 1}}
        },
    }
    for cause, settings in problems.items():
        anywhere.settings = sound | settings
        with pytest.raises(InputError, match=cause):
            anywhere.audit()


def test_selects_may_hold_comments_percent_signs_and_braces(anywhere):
    anywhere.simple("e", counts(5), counts(5))
    anywhere.settings["sources"] = {
        "assignments": "select * from assignments where variant not like '%{{ x }}:y%' -- all\n",
        "units": "WITH u AS (SELECT unit_id AS UNIT_ID FROM units) SELECT * FROM u;",
    }
    anywhere.audit()
    assert anywhere.impact("e").n_control == 5


@pytest.mark.parametrize(
    ("engine", "setting", "value"),
    [("postgres", "work_mem", "64MB"), ("duckdb", "memory_limit", "512.0 MiB")],
)
def test_by_default_the_statements_get_256_mb_for_each_worker(company, engine, setting, value):
    company.engine = engine
    company.simple("e", counts(3), counts(3))
    held = f"case when current_setting('{setting}') = '{value}' then 7 else 1 end"
    company.settings["metrics"]["sessions"]["value"] = held
    company.audit()
    assert company.impact("e").mean_control == 7


def test_a_log_larger_than_memory(company):
    company.simple("e", counts(3), counts(3))
    company.settings["engine"] = {"memory_mb": 16}
    company.save()
    company.sql(
        "insert into assignments select 'e', 10 + n % 400000,"
        " (array['control', 'treatment'])[1 + n % 2], '2026-03-02'"
        " from generate_series(1, 600000) as n; analyze assignments"
    )
    company.audit(save=False)
    assert (company.impact("e").n_control, company.impact("e").n_treatment) == (200003, 200003)
