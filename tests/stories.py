"""Experiments whose result changes from day to day, for tests of reviews and alerts."""

import numpy as np

from ineq_core.steps.pipeline import STEPS
from ineq_core.steps.start import start_run
from ineq_core.store.reviews import change_review
from tests.company import day

FALLBACK = "experiments@example.com"
# Treatment's totals so far, for a light and a heavy user. Control's are SAME.
SAME, WIDER, NARROWER, POORER, UNUSABLE = (10, 20), (2, 28), (15, 16), (9, 10), (-1, 20)
PAIRS = 100


def keep_fresh(company, days=range(1, 21)):
    """A unit in no experiment is active on these days, so that the source is not stale."""
    company.settings["alerts"] = {"sender": "audits@example.com", "fallback": FALLBACK}
    company.add("activity", unit_id=0, day=[day(number) for number in days], sessions=1.0)


def load_daily(company, days):
    """As `keep_fresh`, with enough rows that a day without them is a fault."""
    company.settings["metrics"]["sessions"]["daily"] = True
    for _ in range(101):
        keep_fresh(company, days)


def story(company, name, totals=None, **columns):
    """`totals` maps a day to where treatment stands from then on. By default it is WIDER."""
    if not company.rows["activity"]:
        keep_fresh(company)
    company.experiment(name, **columns)
    control, treatment = (company.units(SAME * PAIRS, on=1, listed=False) for _ in range(2))
    company.assign(name, "control", control)
    company.assign(name, "treatment", treatment)
    before = SAME
    for number, after in (totals or {1: WIDER}).items():
        earned = np.tile(np.subtract(after, before, dtype=float), PAIRS)
        company.add("activity", unit_id=treatment, day=day(number), sessions=earned)
        before = after
    return control, treatment


def audit_days(company, *numbers, **options):
    company.save()
    for number in numbers:
        company.audit(day(number), save=False, **options)


def backfill_days(company, *numbers):
    audit_days(company, *numbers, backfill=True)


def prepare(company, number):
    """The key of a run that is ready to publish."""
    with company.workspace() as workspace:
        run_key = start_run(workspace, day(number))
        for step in STEPS[:-1]:
            step(workspace, run_key)
    return run_key


def decide(company, name, user="analyst", revision=None, **changes):
    with company.workspace() as workspace, workspace.database.transaction() as connection:
        return change_review(connection, name, user, changes, revision)


def review(company, name):
    [row] = company.view("review_queue", experiment=name).itertuples()
    return row
