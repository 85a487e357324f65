"""The fold, in each of its shapes, against a replay of the log one unit at a time."""

import logging

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from ineq_core.steps.deep_dive import dive
from ineq_core.warehouse.aggregate import aggregate
from ineq_core.warehouse.catalogue import read_catalogue
from ineq_core.warehouse.enrolment import enrolment
from ineq_core.warehouse.postgres import PostgresEngine
from tests.company import END, START, counts, day, noon

ARMS = ["control", "a", "b"]
RAMP_DAYS = [3, 5, 7, 9, 11]


def messy_company(company, units, rows):
    """Fills several words with experiments. Returns each analysed unit's place and total."""
    random = np.random.default_rng(units)
    totals = counts(units)
    ids = np.array(company.units(totals))
    places = []
    for number in range(45):
        name, ramps = f"e{number:02}", RAMP_DAYS[: number % 7 * (number % 2)]
        company.experiment(name, dict.fromkeys(ARMS, 1))
        for on in ramps:
            company.weights(name, {"a": on}, valid_from=day(on))
        unit, on = random.integers(units, size=rows), random.integers(1, 17, size=rows)
        unit[: rows // 4] = unit[-(rows // 4) :]
        log = pd.DataFrame(
            {
                "unit_id": ids[unit],
                "variant": np.array(ARMS)[(unit + (random.random(rows) < 0.1)) % 3],
                "segment": [
                    f"s{n}" for n in (unit + (random.random(rows) < 0.1)) % (1 + number % 3)
                ],
                "assigned_at": [noon(int(n)) + pd.Timedelta(seconds=s) for s, n in enumerate(on)],
            }
        )
        company.add("assignments", experiment=name, **log)
        seen = log.assign(on=on, total=totals[unit]).query("on <= 14").sort_values("assigned_at")
        histories = {}
        for row in seen.itertuples():
            histories.setdefault(row.unit_id, []).append(row)
        for first, *later in histories.values():
            switches = [row.on for row in later if row.variant != first.variant]
            if not switches or min(switches) >= min(ramps, default=np.inf):
                since = max((day(on) for on in ramps if on <= first.on), default=None)
                place = f"{name} {first.segment} {since} {first.variant}"
                places.append((place, first.unit_id, first.total, bool(switches)))
    company.save()
    return pd.DataFrame(places, columns=["place", "unit_id", "total", "moved"])


def enrolled_units(engine, sources, designs):
    table = enrolment(engine, sources, designs)
    return engine.select("dive/of_units", rows=table, units=table)


def assert_plan_agrees(company, expected):
    with company.workspace() as workspace, workspace.warehouse() as (engine, sources):
        totals = aggregate(engine, sources, read_catalogue(engine, sources).ended(START, END))
        designs = dict(enumerate(totals.designs))
        # In another order, since each step numbers the audits for itself.
        backwards = {-audit: design for audit, design in designs.items()}
        reused = enrolled_units(engine, sources, backwards).eval("experiment_no = -experiment_no")
        with workspace.warehouse() as fresh:
            refolded = enrolled_units(*fresh, designs)

    def placed(rows):
        def place(row):
            design = totals.designs[row.experiment_no]
            stratum, experiment = design.strata[row.stratum], design.experiment
            variant = experiment.variants[row.arm]
            return f"{experiment.name} {stratum.segment} {stratum.since} {variant}"

        return rows.set_axis([place(row) for row in rows.itertuples()])

    by_place = expected.groupby("place")
    units, sums = placed(totals.units.query("arm >= 0")), placed(totals.sums)
    assert units["n"].to_dict() == by_place.size().to_dict()
    assert units["moved"].to_dict() == by_place["moved"].sum().to_dict()
    assert sums["x"].to_dict() == approx(by_place["total"].sum().to_dict())
    for enrolled in (reused, refolded):
        assert sorted(placed(enrolled)["unit_id"].items()) == sorted(
            zip(expected["place"], expected["unit_id"], strict=True)
        )


@pytest.mark.parametrize(("units", "rows"), [(100, 300), (5000, 100)], ids=["dense", "sparse"])
def test_units_are_placed_by_their_first_assignment(anywhere, units, rows):
    assert_plan_agrees(anywhere, messy_company(anywhere, units, rows))


def test_a_log_larger_than_memory_is_bundled_in_passes(company, monkeypatch, caplog):
    monkeypatch.setattr(PostgresEngine, "estimated_rows", lambda *_: 150_000_000)
    caplog.set_level(logging.INFO, "ineq.sql")
    assert_plan_agrees(company, messy_company(company, 300, 200))
    assert "% 3 = 2" in caplog.text


@pytest.mark.parametrize(
    ("segment", "variant", "scans"), [("x", "treatment", 0), ("y", "control", 1)]
)
def test_the_log_is_sorted_only_if_the_order_decides(company, caplog, segment, variant, scans):
    company.experiment("e")
    for name in ("x", "y"):
        company.arm("e", "treatment", counts(100), segment=name)
        company.arm("e", "control", counts(100, 1), segment=name)
    company.assign("e", variant, [101], on=2, segment=segment)
    caplog.set_level(logging.INFO, "ineq.sql")
    company.audit()

    assert company.impact("e", "x").n_control == 99 + scans
    assert caplog.text.count("sql/resolved.sql") == scans


def test_a_run_folds_the_log_once_for_its_audit_and_its_dives(company, caplog):
    company.simple("wider", counts(2000), counts(2000, 1) ** 2)
    caplog.set_level(logging.INFO, "ineq.sql")
    company.audit()

    assert "sql/dive/groups.sql" in caplog.text
    assert caplog.text.count("sql/fold.sql") == 1


def test_a_bad_id_in_another_experiment_stops_no_second_reading_of_the_log(anywhere):
    anywhere.simple("broken", counts(100), counts(100, 1))
    anywhere.simple("another", counts(100), counts(100, 1))
    anywhere.experiment("sound")
    for name in ("x", "y"):
        ids = anywhere.arm("sound", "control", counts(100), segment=name)
        anywhere.arm("sound", "treatment", counts(100, 1), segment=name)
    anywhere.assign("sound", "control", ids[:5], on=2, segment="x")
    anywhere.settings["sources"] = {
        "assignments": "select experiment, variant, segment, assigned_at,"
        " cast(case when unit_id = 7 then 'oops' else cast(unit_id as varchar(9)) end as bigint)"
        " as unit_id from assignments"
    }
    anywhere.audit()

    assert anywhere.queue() == {"broken": "data_quality"}
    assert anywhere.impact("sound", "y").n_control == 100
    with anywhere.workspace() as workspace:
        assert [each.problem for each in dive(workspace, "sound")] == [None]
