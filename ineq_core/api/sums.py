"""`compare_sums`: the same verdicts from power sums that were computed elsewhere."""

from collections.abc import Mapping
from functools import reduce
from operator import add
from typing import Any

import pandas as pd

from ineq_core.api.finished import as_label, conclude, declare
from ineq_core.api.index import check_sums
from ineq_core.api.inputs import Data, Settings, open_table
from ineq_core.api.result import Result
from ineq_core.audit.strata import Design, Label
from ineq_core.audit.totals import Totals
from ineq_core.config import parse_project
from ineq_core.errors import InputError
from ineq_core.reading import cells
from ineq_core.reading.numbers import numbers
from ineq_core.stats.sums import SUM_NAMES, PowerSums


def compare_sums(
    sums: Mapping[Any, PowerSums] | Data,
    *,
    epsilon: float,
    control: object = None,
    weights: Mapping[Any, float] | None = None,
    rest: PowerSums | None = None,
    traffic: float = 1.0,
    metric: str = "metric",
    thresholds: Settings | None = None,
) -> Result:
    """As `compare`, for one metric whose units never left the warehouse.

    Args:
        sums: Each variant's `PowerSums`, or a table with the columns variant, n, active, x, y,
            xx, yy and xy. Rows of one variant are added up.
        epsilon: The one that y was computed with: y = x ** (1 - epsilon), or ln x at 1.
        rest: The sums of the site's other units, for the site-wide impact.
        metric: The name that the result carries.
    """
    project = parse_project(
        {
            "metrics": {metric: {"source": "sums", "value": "x"}},
            "epsilon": epsilon,
            "thresholds": dict(thresholds or {}),
        },
        origin="Bad setting",
    )
    arms = _by_variant(sums)
    for name, arm in arms.items():
        check_sums(arm, epsilon, f"Variant '{name}': its")
    if rest is not None:
        check_sums(rest, epsilon, "The rest's")
    elif traffic != 1:
        raise InputError("Traffic only scales the site-wide impact. Give the rest of the site too.")
    experiment = declare("sums", arms, control, weights, traffic)
    design = Design.of(
        experiment, [Label(0, name, "", int(arm.n), int(arm.n)) for name, arm in arms.items()]
    )
    series = {"experiment_no": 0, "metric": metric, "epsilon": float(epsilon)}
    table = pd.DataFrame(
        {"arm": slot.arm} | {n: float(v) for n, v in vars(arms[slot.label.variant]).items()}
        for slot in design.slots
    )
    table = table.groupby("arm", as_index=False).sum().assign(stratum=0, **series)
    site = None if rest is None else pd.DataFrame([vars(reduce(add, arms.values(), rest)) | series])
    totals = Totals.of_sums([design], table, site)
    return conclude(totals, project, [], identified=False)


def _by_variant(sums: Any) -> dict[str, PowerSums]:
    if isinstance(sums, Mapping) and all(isinstance(each, PowerSums) for each in sums.values()):
        rows = [(as_label(name), each) for name, each in sums.items()]
    else:
        table = open_table(sums, "The table of sums", ["variant", *SUM_NAMES], None)
        columns = [cells.labels(table.column("variant"))]
        columns += [numbers(table.column(name)) for name in SUM_NAMES]
        for name, values in zip(["variant", *SUM_NAMES], columns, strict=True):
            table.column(name).refuse(cells.empty(values), "is empty. Fill it in.")
        listed = zip(*(values.to_pylist() for values in columns), strict=True)
        rows = [(name, PowerSums(*totals)) for name, *totals in listed]
    arms: dict[str, PowerSums] = {}
    for name, each in rows:
        arms[name] = arms[name] + each if name in arms else each
    return arms
