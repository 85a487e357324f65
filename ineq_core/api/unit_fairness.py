"""The fairness indices of units that belong to no experiment, such as the rows of a file."""

from collections.abc import Collection
from datetime import date

import pandas as pd

from ineq_core.audit.experiment import ALL, Experiment
from ineq_core.audit.fairness.campaigns import crashes, estimate
from ineq_core.audit.fairness.counts import OfferCounts
from ineq_core.audit.fairness.indices import COVERAGE, FAMILIES, FREQUENCY, INTENSITY
from ineq_core.audit.strata import Design
from ineq_core.audit.verdicts import judge_fairness
from ineq_core.errors import IneqError, InputError
from ineq_core.warehouse.engine import Engine
from ineq_core.warehouse.group_counts import count_groups
from ineq_core.warehouse.sources import Attribute
from ineq_core.warehouse.templates import Sql

_NEEDS = {
    COVERAGE: ("label", "The coverage indices need a label and a decision."),
    INTENSITY: ("amount", "The intensity indices need an amount."),
    FREQUENCY: ("count", "The frequency indices need a count."),
}
# One arm of one finished experiment.
_DESIGN = Design(
    experiment=Experiment(name=ALL, as_of=date.min, start=date.min, end=date.min, variants=[ALL])
)


def audit_units(
    engine: Engine, units: Sql, attributes: list[Attribute], columns: Collection[str]
) -> pd.DataFrame:
    """The rows of the `fairness` view, without its first two columns.

    `units` has one row for each unit: the attributes, NULL where missing, and those of label,
    decision, amount and count that `columns` names. Without a decision, a recipient is a unit
    with a count or else an amount above zero.
    """
    if not attributes or not (
        {"amount", "count"} & {*columns} or {"label", "decision"} <= {*columns}
    ):
        raise InputError("Give an attribute, and a label with a decision, an amount or a count.")
    project = engine.project.model_copy(update={"attributes": [each.title for each in attributes]})
    counts = count_groups(
        engine,
        engine.subquery(
            "fairness/plain_units", units=units, attributes=attributes, columns=columns
        ),
        [0],
        attributes,
        ["amount"] * ("amount" in columns) + ["frequency"] * ("count" in columns),
        labelled="label" in columns,
    )
    lacking = [
        OfferCounts.of_faults([0], [family], fault)
        for family, (column, fault) in _NEEDS.items()
        if column not in columns
    ]
    if counts.cells.empty:
        lacking.append(OfferCounts.of_faults([0], FAMILIES, "No data: there are no units."))
    rows = estimate(OfferCounts.joined([counts, *lacking]), [_DESIGN], project)
    for cause in crashes(rows).values():
        raise IneqError(cause)
    return judge_fairness([_DESIGN], rows, project.thresholds).drop(columns="experiment_no")
