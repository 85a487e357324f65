"""A small company with findings, and what a reader sees of it."""

import pandas as pd

from tests.company import START, counts
from tests.stories import story

VIEWS = {
    "impacts": "as_of, experiment, segment, variant, metric, epsilon",
    "checks": "as_of, experiment, segment, check_name",
    "fairness": "as_of, experiment, variant, attribute, index_name, group_name",
}


def populate(company, flagged="wider"):
    """One experiment that widens the gap from day 1, and one that does nothing but send offers."""
    control, treatment = story(company, flagged)
    company.add("units", unit_id=control + treatment)
    company.experiment("flat")
    company.settings["attributes"] = ["country"]
    for seed, variant in enumerate(("control", "treatment")):
        ids = company.units(counts(200, seed), on=2, country=["fr", "de"] * 100)
        company.assign("flat", variant, ids)
        company.add("offers", experiment="flat", unit_id=ids[:100], day=START, amount=5.0)
    return company


def results(company):
    return {
        view: company.sql(f"select * from ineq.{view} order by {order}").drop(
            columns="settings", errors="ignore"
        )
        for view, order in VIEWS.items()
    }


def assert_same(found, expected):
    for view in expected:
        left, right = found[view].infer_objects(), expected[view].infer_objects()
        pd.testing.assert_frame_equal(left, right, rtol=1e-9, atol=1e-12, obj=view)


def scratch_tables(company):
    names = company.sql("select tablename from pg_tables where tablename like 'scratch%'")
    return names["tablename"].tolist()
