"""The big and final looks that were taken: what they found, and what they have spent."""

import json
from collections import defaultdict
from datetime import date

import sqlalchemy as sa

from ineq_core.audit.budget import Past, last_big_look
from ineq_core.audit.experiment import Experiment
from ineq_core.audit.verdicts import Results
from ineq_core.config import Project
from ineq_core.store.database import execute, fetch
from ineq_core.store.runs import audit_settings

# A run keeps its looks when its dates are corrected. A restart shares no day with it.
_OF_RUNS = """
    unnest(cast(:names as text[]), cast(:starts as date[]), cast(:ends as date[]))
        with ordinality as run (experiment, first, last, place)
    join {} using (experiment)
    where last_day >= first and start_date <= last
"""


def read_past(
    connection: sa.Connection, experiments: list[Experiment], project: Project
) -> tuple[list[Past], list[int]]:
    """Each experiment's past; and the positions of those whose last big look is still owed."""
    runs = {
        "names": [each.name for each in experiments],
        "starts": [each.start for each in experiments],
        "ends": [each.end or each.as_of for each in experiments],
    }
    looks = defaultdict(list)
    for row in fetch(
        connection,
        "select place - 1 as number, last_day, final, evidence, in_doubt,"
        " (settings_id, start_date) = (:settings_id, first) as comparable"
        f" from {_OF_RUNS.format('looks')} order by first_taken",
        settings_id=audit_settings(project)[0],
        **runs,
    ):
        looks[row["number"]].append(row)
    sql = f"select place - 1, max(last_day) from {_OF_RUNS.format('audits')} and not final"
    newest: dict[int, date] = dict(map(tuple, execute(connection, f"{sql} group by 1", **runs)))

    past, missed = [], []
    for number, experiment in enumerate(experiments):
        last, big = experiment.window.last, last_big_look(experiment, project.thresholds.min_days)
        finals = [look for look in looks[number] if look["final"]]
        ends = [look["last_day"] for look in finals]
        if not experiment.final:
            finals = [look for look in finals if look["last_day"] <= last]
        elif last in ends:
            finals = finals[: ends.index(last)]
        taken = [
            look
            for look in looks[number]
            if look["last_day"] == big != last and look["comparable"] and not look["final"]
        ]
        if big and big < last and all(look["in_doubt"] for look in taken):
            missed.append(number)
        evidence: dict[str, float] = {}
        for look in (*finals, *taken):
            for test, p_value in look["evidence"].items() if look["comparable"] else ():
                evidence[test] = min(p_value, evidence.get(test, 1))
        seen = max(newest.get(number, last), last, *(look["last_day"] for look in finals))
        in_doubt = any(look["in_doubt"] for look in taken)
        past.append(Past(len(finals), (seen - experiment.start).days + 1, evidence, in_doubt))
    return past, missed


def record_looks(connection: sa.Connection, results: Results, project: Project) -> None:
    """A rerun for late data replaces a look, and keeps its place among the final ones."""
    found = results.evidence[results.evidence["p_adjusted"] < 1]
    evidence = {
        number: dict(zip(rows["test"], rows["p_adjusted"], strict=True))
        for number, rows in found.groupby("experiment_no")
    }
    tested, settings_id = set(results.evidence["experiment_no"]), audit_settings(project)[0]
    looks = {
        (each.name, each.window.last, each.final): {
            "experiment": each.name,
            "last_day": str(each.window.last),
            "final": each.final,
            "start_date": str(each.start),
            "in_doubt": number in results.doubts,
            "evidence": evidence.get(number, {}),
        }
        for number, design in enumerate(results.designs)
        for each in [design.experiment]
        # A final look that could test nothing has spent nothing.
        if (each.final and number in tested)
        or last_big_look(each, project.thresholds.min_days) == each.as_of
    }
    execute(
        connection,
        "insert into looks"
        " (experiment, last_day, final, start_date, settings_id, evidence, in_doubt)"
        " select experiment, last_day, final, start_date, :settings_id, evidence, in_doubt"
        " from jsonb_populate_recordset(cast(null as looks), :looks)"
        " on conflict (experiment, last_day, final) do update"
        " set (start_date, settings_id, evidence, in_doubt)"
        "   = (excluded.start_date, excluded.settings_id, excluded.evidence, excluded.in_doubt)",
        looks=json.dumps(list(looks.values())),
        settings_id=settings_id,
    )
