"""From offers and labels to counts, and from those to the fairness indices."""

import logging

from ineq_core.audit.fairness.campaigns import estimate
from ineq_core.audit.fairness.counts import OfferCounts
from ineq_core.steps.workspace import Workspace
from ineq_core.warehouse.offers import offer_counts

progress = logging.getLogger("ineq.progress")

_PREFIX = "offer_"


def count_offers(workspace: Workspace, run_key: str) -> None:
    run = workspace.run(run_key)
    with workspace.warehouse() as (engine, sources):
        if sources.offers:
            progress.info("Counting offers")
        counts = offer_counts(engine, sources, run.get("designs"), run_key)
    run.put(**{_PREFIX + name: table for name, table in vars(counts).items()})


def index_fairness(workspace: Workspace, run_key: str) -> None:
    run = workspace.run(run_key)
    counts = OfferCounts(*(run.get(_PREFIX + name) for name in OfferCounts.__dataclass_fields__))
    run.put(fairness=estimate(counts, run.get("designs"), workspace.project))
