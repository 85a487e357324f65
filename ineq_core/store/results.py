"""Writes a run's results over those that they replace, and reads them back."""

from datetime import date
from typing import Any

import pandas as pd
import sqlalchemy as sa

from ineq_core.audit.experiment import ALL
from ineq_core.audit.findings import gravest_verdicts
from ineq_core.audit.model import KINDS
from ineq_core.audit.verdicts import Results
from ineq_core.config import Project
from ineq_core.store.database import copy_into, execute, fetch
from ineq_core.store.runs import Run, audit_settings

# The table behind each view, whose name is also that of a field of `Results`.
TABLES = {
    "checks": "check_results",
    "impacts": "impact_results",
    "fairness": "fairness_results",
    "groups": "group_results",
}
_ORDER = {
    "checks": "segment, check_name",
    "impacts": "segment, variant, metric, epsilon",
    "fairness": "position",
    "groups": "variant, metric, attribute, group_name",
}


def replace_results(
    connection: sa.Connection, run: Run, results: Results, project: Project
) -> None:
    audits = _audits(results).assign(
        settings_id=_record_settings(connection, project),
        audited_at=run.started_at,
        unit_type=[each.experiment.unit_type or project.unit_type for each in results.designs],
    )
    # A slow run must not overwrite one that began later.
    deletions = "".join(
        f", old_{view} as (delete from {table} where (as_of, experiment) in (table replaced))"
        for view, table in TABLES.items()
    )
    later = fetch(
        connection,
        "with covered as (select as_of, experiment, audited_at from audits"
        "   where (as_of = :day and experiment <> all(:spared)) or (as_of, experiment) in"
        "   (select * from unnest(cast(:days as date[]), cast(:names as text[])))),"
        " replaced as (delete from audits where (as_of, experiment) in"
        "   (select as_of, experiment from covered where audited_at <= :began)"
        f"  returning as_of, experiment){deletions}"
        " select as_of, experiment from covered where audited_at > :began",
        day=run.whole_day,
        spared=run.get("spared"),
        days=audits["as_of"].tolist(),
        names=audits["experiment"].tolist(),
        began=run.started_at,
    )
    keys = audits[["as_of", "experiment"]]
    keys = keys[~pd.MultiIndex.from_frame(keys).isin([tuple(row.values()) for row in later])]
    if len(keys):
        copy_into(connection, "audits", audits.loc[keys.index])
        for view, table in TABLES.items():
            rows = getattr(results, view).join(keys, "experiment_no", "inner")
            if "unit_type" not in rows:
                rows = rows.join(audits["unit_type"], "experiment_no")
            copy_into(connection, table, rows.drop(columns="experiment_no"))


def read_view(
    connection: sa.Connection,
    view: str,
    as_of: date,
    experiment: str | None = None,
    decided: bool = False,
) -> list[dict[str, Any]]:
    """With `decided`, the table behind it, from which typed values are made."""
    return fetch(
        connection,
        f"select * from {TABLES[view] if decided else view}"
        " where as_of = :as_of and (:name is null or experiment = :name)"
        f" order by experiment, {_ORDER[view]}",
        as_of=as_of,
        name=experiment,
    )


def _record_settings(connection: sa.Connection, project: Project) -> str:
    settings_id, settings = audit_settings(project)
    execute(
        connection,
        "insert into audit_settings values (:id, :settings) on conflict do nothing",
        id=settings_id,
        settings=settings,
    )
    return settings_id


def _audits(results: Results) -> pd.DataFrame:
    verdicts = gravest_verdicts(results, len(results.designs))
    checks = results.checks
    counted = checks[checks["check_name"].eq("assignments") & checks["segment"].eq(ALL)]
    units = counted.set_index("experiment_no")["observed"].to_dict()
    rows = [
        {
            "as_of": experiment.as_of,
            "experiment": experiment.name,
            "owner": experiment.owner,
            "description": experiment.description,
            "control": experiment.variants[0],
            "start_date": experiment.start,
            "end_date": experiment.end,
            "last_day": experiment.window.last,
            "final": experiment.final,
            "units": int(units.get(experiment_no, 0)),
            "verdict": verdict,
            "doubt": results.doubts.get(experiment_no),
            "kind": verdict if verdict in KINDS else None,
            "design": design.model_dump_json(),
        }
        for experiment_no, (design, verdict) in enumerate(
            zip(results.designs, verdicts, strict=True)
        )
        for experiment in [design.experiment]
    ]
    return pd.DataFrame(rows) if rows else pd.DataFrame(columns=["as_of", "experiment"])
