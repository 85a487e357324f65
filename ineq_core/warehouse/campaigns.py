"""Campaigns: whom those without assignments address, and offers that belong to none."""

from contextlib import suppress
from datetime import date, timedelta

import pyarrow as pa

from ineq_core.audit.experiment import MISSING, Experiment, Window, plain
from ineq_core.errors import counted, listing
from ineq_core.warehouse.engine import BadData, Engine
from ineq_core.warehouse.sources import Sources

DAYS_SEARCHED = 14
MAX_NAMES = 100
RARE = "(names that few units have)"


def with_audiences(
    engine: Engine, sources: Sources, experiments: list[Experiment]
) -> list[Experiment]:
    """Marks the campaigns that the log does not mention at all."""
    if not any(each.campaign for each in experiments):
        return experiments
    found = engine.fetch("spellings", rows=sources.assignments).rows
    logged = {plain(name) for [name] in found if name}
    return [
        each.model_copy(update={"unassigned": True})
        if each.campaign and plain(each.name) not in logged and sources.of(each.unit_type).units
        else each
        for each in experiments
    ]


def undeclared_offers(
    engine: Engine, sources: Sources, declared: list[str], as_of: date
) -> dict[str, int]:
    """The recent offers under each name that is no experiment's."""
    if sources.offers:
        # A source that fails here fails the fairness indices too, which report the cause.
        with suppress(BadData):
            found = engine.fetch(
                "fairness/undeclared",
                offers=sources.offers,
                declared=engine.load("names", pa.table({"name": pa.array(declared, pa.string())})),
                window=Window(as_of - timedelta(DAYS_SEARCHED - 1), as_of),
                fewest=engine.project.thresholds.min_group_units,
                limit=MAX_NAMES,
            )
            return {
                RARE if name is None else name or MISSING: offers for name, offers in found.rows
            }
    return {}


def describe_undeclared(offers: dict[str, int]) -> str:
    quoted = {name: name.strip("()") if name == RARE else f"'{name}'" for name in offers}
    names = listing(f"{quoted[name]} ({counted(n, 'offer')})" for name, n in offers.items())
    return (
        f"Not audited, as `experiments` lacks their name: the last {DAYS_SEARCHED} days' offers of "
        f"{names}. Declare each as a campaign, with one variant, or leave it out of `offers`."
    )
