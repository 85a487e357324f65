"""A night that builds on the last one gives what a run from scratch gives, whatever happened."""

import logging
import os
import re
import signal
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from multiprocessing import get_context

import numpy as np
import pandas as pd
import pytest

from ineq_core.steps.backfill import backfill
from ineq_core.steps.entries import read_entries
from ineq_core.steps.inequality import sum_powers
from ineq_core.steps.start import start_run
from tests.company import Company, counts, day, noon
from tests.replay import random_project

FIRST_NIGHT, LAST_NIGHT = 18, 30


@pytest.fixture(params=["postgres", "duckdb"])
def keeper(request, new_database, tmp_path):
    return Company(new_database(), tmp_path, request.param)


def night(company, number, afresh=False):
    """The run's totals. One that is marked as a backfill neither uses nor keeps anything."""
    with company.workspace() as opened, opened.sharing_warehouse() as workspace:
        run_key = start_run(workspace, day(number), backfill=afresh)
        read_entries(workspace, run_key)
        sum_powers(workspace, run_key)
        return workspace.run(run_key).totals()


def assert_as_afresh(company, number, found):
    expected = night(company, number, afresh=True)
    assert found.designs == expected.designs
    for name in ("enrolment", "sums", "series", "blocks"):
        ours, theirs = getattr(found, name), getattr(expected, name)
        pd.testing.assert_frame_equal(ours, theirs, rtol=1e-9, atol=1e-9, obj=name)


def kept_ids(company):
    with company.workspace() as workspace, workspace.engine() as engine:
        tables = engine.take_kept()
        rows = [engine._fetch(f"select unit_id from {table.text}").rows for table in tables[1:]]
        if tables:
            engine.leave_kept(tables)
    return {unit for share in rows for [unit] in share}


def die_in_a_night(company, number, statements):
    class Killer(logging.Handler):
        left = statements

        def emit(self, record):
            self.left -= "scratch_" in record.getMessage() and "contents" not in record.getMessage()
            if not self.left:
                os.kill(os.getpid(), signal.SIGKILL)

    logging.getLogger("ineq.sql").addHandler(Killer())
    logging.getLogger("ineq.sql").setLevel(logging.INFO)
    night(company, number)


class Mishaps:
    """What happens to a warehouse between two nights."""

    def __init__(self, company, random):
        self.company, self.random = company, random
        self.log, self.experiments = company.rows["assignments"], company.rows["experiments"]
        self.tonight = FIRST_NIGHT

    def pick(self, rows):
        return rows[self.random.integers(len(rows))]

    def old_row(self):
        settled = noon(self.tonight - 4)
        return self.pick([r for r in self.log if r["assigned_at"] and r["assigned_at"] < settled])

    def a_row_is_late(self):
        moment = noon(self.tonight - int(self.random.integers(1, 12)))
        self.log.append(self.pick(self.log) | {"unit_id": 330, "assigned_at": moment})

    def a_row_is_loaded_again(self):
        self.log.append(dict(self.old_row()))

    def a_row_is_edited(self):
        row = self.old_row()
        changes = {
            "variant": "a" if row["variant"] == "control" else "control",
            "unit_id": 331,
            "segment": "z",
            "experiment": "e0",
            "assigned_at": row["assigned_at"] - timedelta(2),
        }
        column = self.pick(list(changes))
        row[column] = changes[column]

    def a_cell_is_emptied(self):
        self.old_row()[self.pick(["unit_id", "variant", "assigned_at"])] = None

    def two_rows_swap_arms(self):
        one = self.old_row()
        alike = [r for r in self.log if r["experiment"] == one["experiment"]]
        other = self.pick([r for r in alike if r["variant"] != one["variant"]])
        one["variant"], other["variant"] = other["variant"], one["variant"]

    def a_unit_is_deleted(self):
        unit = self.old_row()["unit_id"]
        self.log[:] = [row for row in self.log if row["unit_id"] != unit]

    def a_name_is_misspelt(self):
        row = self.old_row()
        row["experiment"] = row["experiment"].upper()

    def a_date_moves(self):
        row = self.pick([each for each in self.experiments if each["start_date"] > day(0)])
        column = self.pick(["start_date", "end_date", "assigned_from"])
        row[column] = (row[column] or row["start_date"]) - timedelta(2)

    def a_ramp_is_declared(self):
        self.company.weights("e0", {"a": 1.2}, valid_from=day(self.tonight - 2))

    def a_setting_changes(self):
        engine = {"name": self.company.engine, "workers": int(self.random.integers(1, 4))}
        changes = [{"engine": engine}, {"timezone": "Pacific/Auckland"}, {"late_days": 5}]
        self.company.settings |= self.pick([*changes, {"late_days": 0}])

    def a_backfill_runs(self):
        with self.company.workspace() as workspace:
            backfill(workspace, day(-10), day(self.tonight - 1))

    def an_earlier_night_is_run_again(self):
        earlier = self.tonight - int(self.random.integers(2, 6))
        assert_as_afresh(self.company, earlier, night(self.company, earlier))

    def two_runs_meet(self):
        nights = self.tonight - 1, self.tonight
        with ThreadPoolExecutor(2) as threads:
            found = list(threads.map(lambda number: night(self.company, number), nights))
        for number, totals in zip(nights, found, strict=True):
            assert_as_afresh(self.company, number, totals)

    def a_run_is_killed(self):
        arguments = self.company, self.tonight, int(self.random.integers(1, 9))
        process = get_context("spawn").Process(target=die_in_a_night, args=arguments)
        process.start()
        process.join()
        assert process.exitcode == -signal.SIGKILL

    def the_machine_crashes(self):
        self.company.sql("do $$ begin truncate ineq.kept_01; exception when others then end $$")
        for path in self.company.folder.glob(".ineq/kept/*"):
            path.write_bytes(path.read_bytes()[:20_000])


@pytest.mark.parametrize("seed", range(int(os.environ.get("NIGHTS_SEEDS", 1))))
def test_random_nights_equal_runs_from_scratch(keeper, seed, caplog):
    random = np.random.default_rng([seed, len(keeper.engine)])
    random_project(keeper, seed, experiments=4)
    keeper.settings["thresholds"] = {"min_group_units": 10}
    for row in keeper.rows["assignments"]:
        row["cluster_id"] = row["unit_id"] // 3 if row["experiment"] == "e2" else None
    mishaps = Mishaps(keeper, random)
    names = [name for name in vars(Mishaps) if name.startswith(("a_", "an_", "two_", "the_"))]
    nights = range(FIRST_NIGHT, LAST_NIGHT + 1)
    caplog.set_level(logging.INFO, "ineq.sql")
    keeper.save()
    night(keeper, FIRST_NIGHT - 1)

    built_on = 0
    for number, some in zip(
        nights, np.array_split(random.permutation(names), len(nights)), strict=True
    ):
        mishaps.tonight = number
        for name in some:
            getattr(mishaps, name)()
            keeper.save()
        caplog.clear()
        found = night(keeper, number)
        built_on += any("kept_no" in each for each in caplog.messages)
        assert_as_afresh(keeper, number, found)
    assert built_on > len(nights) / 2


def two_experiments(company):
    for name, end in (("long", 30), ("short", 14)):
        ids = company.simple(name, counts(50), counts(50, 1), end_date=day(end))
    company.save()
    return ids[0] + ids[1]


def test_only_what_a_change_touches_is_read_again(keeper, caplog):
    two_experiments(keeper)
    caplog.set_level(logging.INFO, "ineq.sql")

    def older_rows_read(number):
        """For which experiments, by number. None is all."""
        caplog.clear()
        night(keeper, number)
        sql = next(each for each in caplog.messages if each.startswith("sql/sightings.sql"))
        listed = re.search(r"experiments.experiment_no in \((.*)\)", sql, re.IGNORECASE)
        return (listed[1] if listed else "") if "kept_no" in sql else None

    assert [older_rows_read(number) for number in (8, 9, 9)] == [None, "", ""]
    keeper.assign("short", "control", 1000, on=8)
    keeper.save()
    assert older_rows_read(10) == ""
    keeper.assign("short", "control", 1001, on=2)
    keeper.save()
    assert [older_rows_read(number) for number in (11, 12)] == ["1", ""]


def test_rows_go_with_their_unit_their_experiment_and_the_setting(keeper):
    of_short = set(two_experiments(keeper))
    night(keeper, 10)
    assert kept_ids(keeper) == set(range(1, 201))

    del keeper.rows["assignments"][0]
    keeper.save()
    night(keeper, 11)
    assert kept_ids(keeper) == set(range(2, 201))
    night(keeper, 17)
    assert kept_ids(keeper) == set(range(2, 201)) - of_short
    night(keeper, 40)
    assert kept_ids(keeper) == set()

    night(keeper, 18)
    keeper.settings["engine"] = {"name": keeper.engine, "keep_entries": False}
    keeper.save()
    night(keeper, 19)
    assert kept_ids(keeper) == set()


def test_those_who_may_read_the_results_may_not_read_the_kept_ids(company):
    two_experiments(company)
    night(company, 9)
    company.sql("alter default privileges in schema ineq grant select on tables to public")
    night(company, 10)
    readable = company.sql(
        "select has_table_privilege('public', oid, 'select') as readable"
        " from pg_class where relname ~ '^kept_'"
    )
    assert readable["readable"].tolist() == [False] * 3
