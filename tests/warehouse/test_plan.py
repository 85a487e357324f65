"""The whole plan against a plain calculation from the units, on random projects."""

import logging
from collections import defaultdict
from itertools import product

import numpy as np
import pytest
from pytest import approx

from ineq_core.steps.deep_dive import dive
from ineq_core.steps.finish import dive_deeper
from ineq_core.steps.pipeline import STEPS
from ineq_core.steps.start import start_run
from tests import oracle
from tests.company import END, counts, day
from tests.replay import LAST_DAY, random_project

HISTORY_DAYS = 12
SESSIONS = {"source": "activity", "value": "sessions"}
METRICS = {
    "plain": SESSIONS | {"epsilon": [0.2, 0.7]},
    "Over the calendar": SESSIONS | {"window": "calendar"},
    "unadjusted": SESSIONS | {"adjust": False},
    "capped": SESSIONS | {"cap": 6},
    "90th": SESSIONS | {"cap_percentile": 90},
    "first week": SESSIONS | {"days": 7, "cap_percentile": 95, "adjust": False},
    "first-week": SESSIONS | {"days": 7, "window": "calendar"},
}


def expected_impact(run, facts, listed, row, adjust=True):
    settings, entries = METRICS[row.metric], run.entries()
    length = settings.get("days")

    def total(unit, first, last=run.end):
        return sum(facts[number][unit] for number in range(first, last + 1))

    own = {}
    for unit, (_, _, assigned) in entries.items():
        first = run.start if settings.get("window") else max(assigned, run.start)
        if not length or first + length - 1 <= run.end:
            own[unit] = total(unit, first, first + length - 1 if length else run.end)
    cap = settings.get("cap", np.inf)
    if percentile := settings.get("cap_percentile"):
        cap = np.percentile([value for value in own.values() if value], percentile)

    whole = {unit: min(total(unit, run.start), cap) for unit in {*listed, *entries}}
    own, calendar_of = {unit: min(value, cap) for unit, value in own.items()}, whole
    if adjust and settings.get("adjust", True):
        ends = [min(entries[unit][2], run.first_start) for unit in own]
        history = [
            min(total(unit, end - HISTORY_DAYS, end - 1), cap)
            for unit, end in zip(own, ends, strict=True)
        ]
        places = [entries[unit][0] for unit in own]
        own, calendar_of = (
            dict(zip(own, oracle.adjusted(values, history, places, row.epsilon), strict=True))
            for values in ([*own.values()], [whole[unit] for unit in own])
        )

    in_scope = [unit for unit in entries if row.segment in ("(all)", entries[unit][0][0])]
    order = [0, run.arms.index(row.variant)]
    strata, calendar = (defaultdict(lambda: ([], [], [])) for _ in range(2))
    for unit in sorted(in_scope, key=lambda unit: unit not in own):
        stratum, arm, _ = entries[unit]
        side = order.index(arm) if arm in order else 2
        calendar[stratum][side].append(calendar_of[unit])
        if unit in own:
            strata[stratum][side].append(own[unit])
    usable = [key for key, arms in strata.items() if min(map(len, arms[:2])) >= 2]
    strata, calendar = ([each[key] for key in usable] for each in (strata, calendar))
    rest = [whole[unit] for unit in whole.keys() - in_scope]
    return (
        [sum(len(arms[side]) for arms in strata) for side in (0, 1)],
        oracle.compare(strata, row.epsilon),
        oracle.compare(strata, row.epsilon, rest, run.traffic, calendar, len(in_scope)),
    )


@pytest.mark.parametrize(
    ("anywhere", "seed"),
    [
        *product(["postgres", "duckdb"], [1, 2, 3]),
        pytest.param("spark", 1, marks=pytest.mark.spark),
    ],
    indirect=["anywhere"],
)
def test_random_projects(anywhere, seed, monkeypatch):
    if seed % 2:  # as a large project is summed
        monkeypatch.setattr("ineq_core.warehouse.aggregate.SEPARATE_FROM", 0)
        monkeypatch.setattr("ineq_core.warehouse.entry_values.MOSTLY", 0)
    if seed == 3:  # and one with very many experiments
        monkeypatch.setattr("ineq_core.warehouse.group_cells.MAX_CELLS", 1)
        monkeypatch.setattr("ineq_core.warehouse.entry_values.MAX_CELL_SERIES", 1)
    facts, listed, runs = random_project(anywhere, seed)
    anywhere.settings |= {"metrics": METRICS, "history_days": HISTORY_DAYS}
    anywhere.settings["thresholds"] = {"min_group_units": 10}
    anywhere.audit(day(LAST_DAY))

    unadjusted = {}
    for run in runs:
        rows = anywhere.view("impacts", experiment=run.name)
        assert len(rows) >= 7
        for row in rows.itertuples():
            sizes, within, sitewide = expected_impact(run, facts, listed, row)
            assert [row.n_control, row.n_treatment] == sizes, row
            assert row.window_rule == METRICS[row.metric].get("window", "exposure")
            for name, value in within.items():
                assert getattr(row, name) == approx(value, rel=1e-9), (name, row)
            plain = expected_impact(run, facts, listed, row, adjust=False)[1]
            assert row.variance_ratio == approx((plain["std_error"] / row.std_error) ** 2)
            unadjusted[row.experiment, row.segment, row.variant, row.metric, row.epsilon] = plain
            possible = 0 <= sitewide["atkinson_treatment"] <= 1
            for name in ("delta", "std_error", "atkinson_control"):
                expected = approx(sitewide[name], rel=1e-9) if possible else None
                assert getattr(row, f"sitewide_{name}") == expected, row

    # A later dive reads the log anew, and must find the same units and values.
    with anywhere.workspace() as workspace:
        dives = dive(workspace, runs[seed].name)
    assert {each.metric for each in dives} == set(METRICS)
    for each in dives:
        plain = unadjusted[each.experiment, each.segment, each.variant, each.metric, each.epsilon]
        assert each.analysis.delta.value == approx(plain["delta"], rel=1e-9)
        notes = " ".join(each.notes)
        assert "have changed" not in notes
        assert ("adjusted for each" in notes) == METRICS[each.metric].get("adjust", True)


def test_positive_totals_at_epsilon_1_and_above(anywhere):
    random = np.random.default_rng(0)
    daily, entry = random.lognormal(0, 1, (400, 14)), random.integers(1, 15, 300)
    daily *= random.lognormal(0, 1, (400, 1))
    daily[1:300:2] *= np.where(np.arange(1, 15) >= entry[1::2, None], 1.3, 1)
    anywhere.experiment("e", traffic=0.8)
    anywhere.add("units", unit_id=range(400))
    for number in range(14):
        anywhere.add("activity", unit_id=range(400), day=day(number + 1), sessions=daily[:, number])
    for unit, on in enumerate(entry.tolist()):
        anywhere.assign("e", ["control", "treatment"][unit % 2], unit, on)
    anywhere.settings["epsilon"] = [1, 2]
    anywhere.audit()

    own = np.array([daily[unit, on - 1 :].sum() for unit, on in enumerate(entry)])
    whole = daily.sum(axis=1)
    for row in anywhere.view("impacts").itertuples():
        strata, calendar = ([[each[0:300:2], each[1:300:2]]] for each in (own, whole))
        expected = oracle.compare(strata, row.epsilon, whole[300:], 0.8, calendar)
        assert row.sitewide_delta == approx(expected["delta"], rel=1e-9)
        assert row.sitewide_std_error == approx(expected["std_error"], rel=1e-9)


def readings(caplog):
    """How often the log was read. Postgres reads it in two shares."""
    return sum("sql/sightings.sql" in each and "% 2 = 1" not in each for each in caplog.messages)


def test_a_run_reads_the_log_once_for_its_audit_and_its_dives(anywhere, caplog):
    anywhere.simple("wider", counts(2000), counts(2000, 1) ** 2)
    caplog.set_level(logging.INFO, "ineq.sql")
    anywhere.audit()

    assert "sql/dive/groups.sql" in caplog.text
    assert "sum(sessions_x * sessions_y) as sessions_xy" in caplog.text.lower()
    assert readings(caplog) == 1


@pytest.mark.parametrize("lost", [False, True])
def test_steps_in_processes_of_their_own_share_the_entries_while_they_are_whole(
    anywhere, caplog, lost, tmp_path, monkeypatch
):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    anywhere.simple("wider", counts(2000), counts(2000, 1) ** 2)
    anywhere.save()
    caplog.set_level(logging.INFO, "ineq.sql")

    def shelved():
        tables = anywhere.sql("select tablename from pg_tables where tablename ~ '^entries_'")
        return [*tables["tablename"]], [*tmp_path.glob("ineq-entries-*")]

    with anywhere.workspace() as workspace:
        run_key = start_run(workspace, END)
        STEPS[0](workspace, run_key)
        tables, folders = shelved()
        assert tables or folders
        if lost:
            for table in tables[:1]:
                anywhere.sql(f"truncate ineq.{table}")
            for folder in folders:
                folder.rename(tmp_path / "on-another-machine")
        for step in (*STEPS[1:], dive_deeper):
            step(workspace, run_key)

    assert readings(caplog) == (3 if lost else 1)
    assert anywhere.impact("wider").mean_control == approx(counts(2000).mean())
    assert anywhere.sql("select problem from ineq.deep_dives")["problem"].tolist() == [None]
    assert shelved() == ([], [])


def test_a_bad_id_in_another_experiment_stops_no_later_reading_of_the_log(anywhere):
    anywhere.simple("broken", counts(100), counts(100, 1))
    anywhere.simple("sound", counts(100), counts(100, 1))
    anywhere.settings["sources"] = {
        "assignments": "select experiment, variant, assigned_at,"
        " cast(case when unit_id = 7 then 'oops' else cast(unit_id as varchar(9)) end as bigint)"
        " as unit_id from assignments"
    }
    anywhere.audit()

    assert anywhere.queue() == {"broken": "data_quality"}
    assert anywhere.impact("sound").n_control == 100
    with anywhere.workspace() as workspace:
        assert [each.problem for each in dive(workspace, "sound")] == [None]
