"""Audits from rows of the views, which leave out some of what was decided."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import pandas as pd

from ineq_core.audit.doubt import doubt_of, doubts
from ineq_core.audit.fairness.verdicts import COLUMNS as FAIRNESS_COLUMNS
from ineq_core.audit.findings import gravest_verdicts
from ineq_core.audit.model import Audit, Row
from ineq_core.audit.verdicts import CHECK_COLUMNS, IMPACT_COLUMNS, Results, decide
from ineq_core.report.privacy import shown_impacts


def audits_of(
    impacts: Iterable[Row], checks: Iterable[Row], fairness: Iterable[Row], min_group_units: int
) -> list[Audit]:
    views = [list(rows) for rows in (impacts, checks, fairness)]
    names = dict.fromkeys(row.get("experiment") for rows in views for row in rows)
    audits = []
    for name in names:
        own = [[row for row in rows if row.get("experiment") == name] for rows in views]
        audits.append(_audit(name, own[0], own[1], own[2], min_group_units))
    return audits


def records(table: pd.DataFrame) -> list[dict[str, Any]]:
    """Plain values, with None for a number that does not exist."""
    return table.astype(object).where(table.notna(), None).to_dict("records")


def _table(rows: list[Row], columns: Iterable[str]) -> pd.DataFrame:
    table = pd.DataFrame(rows).reindex(columns=list(dict.fromkeys([*columns, "window_rule"])))
    # A column that is NULL throughout is to count as numbers.
    return table.where(table.notna()).infer_objects().assign(experiment_no=0)


def _audit(
    name: str | None,
    impact_rows: list[Row],
    check_rows: list[Row],
    indices: list[Row],
    min_units: int,
) -> Audit:
    impacts, checks = _table(impact_rows, IMPACT_COLUMNS), _table(check_rows, CHECK_COLUMNS)
    fairness, causes = _table(indices, FAIRNESS_COLUMNS), doubts(checks)
    fairness["queued"] = fairness["queued"].eq(True)
    impacts = decide(impacts, primary=pd.Series(False, impacts.index)).assign(
        doubt=doubt_of(impacts, causes), quiet=False, gate_reason="`ineq gate` says why."
    )
    doubt = next(iter(causes["doubt"]), None)
    [verdict] = gravest_verdicts(
        Results([], checks, impacts, fairness, {0: doubt} if doubt else {}), 1
    )
    shown = shown_impacts(records(impacts), min_units)
    audit = Audit.of(name or "", verdict, shown, records(checks), records(fairness), doubt=doubt)
    # A pass also speaks of the groups, which these views do not hold.
    return replace(audit, gates=[gate for gate in audit.gates if gate.gate != "pass"])
