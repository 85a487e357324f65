"""A company's sources, built a few rows at a time, and audited by the product's own steps."""

import os
import subprocess
import sys
from collections import defaultdict
from contextlib import closing, contextmanager
from datetime import UTC, date, datetime, timedelta

import numpy as np
import pandas as pd
import psycopg2
import pyarrow as pa
import pyarrow.parquet as pq
import yaml

from ineq_core.config import load_project
from ineq_core.steps.pipeline import run_audit
from ineq_core.steps.workspace import open_workspace
from ineq_core.warehouse.postgres import create_table

START, END = date(2026, 3, 1), date(2026, 3, 14)
_TYPES = {
    "end_date": pa.date32(),
    "valid_from": pa.date32(),
    "joined_on": pa.date32(),
    "traffic": pa.float64(),
}


def day(number):
    """Day 1 is START."""
    return START + timedelta(number - 1)


def noon(number):
    return datetime.combine(day(number), datetime.min.time(), UTC) + timedelta(hours=12)


def counts(size, seed=0):
    """A skewed count metric, with some zeros."""
    return np.random.default_rng(seed).negative_binomial(1, 0.15, size).astype(float)


class Company:
    def __init__(self, url, folder, engine="postgres"):
        self.url, self.folder, self.engine = url, folder, engine
        self.rows = defaultdict(list)
        self.types = {}
        """Arrow types by column name, where the inferred one is not wanted."""
        self.settings = {"metrics": {"sessions": {"source": "activity", "value": "sessions"}}}
        self.config = folder / "ineq.yaml"
        self._units = 0

    def add(self, table, **columns):
        """Rows from columns. A single value is repeated."""
        lists = {n: list(v) for n, v in columns.items() if np.ndim(v) or isinstance(v, range)}
        size = len(next(iter(lists.values()))) if lists else 1
        self.rows[table] += [columns | {n: v[i] for n, v in lists.items()} for i in range(size)]

    def experiment(self, name, weights=None, **columns):
        weights = {"control": 1, "treatment": 1} if weights is None else weights
        defaults = {"owner": "owner@example.com", "start_date": START, "end_date": END}
        self.add("experiments", experiment=name, **defaults | {"control": "control"} | columns)
        self.weights(name, weights)

    def weights(self, name, weights, **columns):
        self.add(
            "variants",
            experiment=name,
            variant=list(weights),
            weight=list(weights.values()),
            **columns,
        )

    def units(self, values, on=14, listed=True, **attributes):
        """New units with these totals of `sessions`, earned on day `on`. Returns their ids."""
        ids = list(range(self._units + 1, self._units + len(values) + 1))
        self._units += len(values)
        self.add("activity", unit_id=ids, day=day(on), sessions=[float(v) for v in values])
        if listed:
            self.add("units", unit_id=ids, **attributes)
        return ids

    def assign(self, name, variant, ids, on=1, **columns):
        self.add(
            "assignments",
            experiment=name,
            unit_id=ids,
            variant=variant,
            assigned_at=noon(on),
            **columns,
        )

    def arm(self, name, variant, values, on=1, **columns):
        """New units with these totals, assigned on day `on`. Returns their ids."""
        ids = self.units(values)
        self.assign(name, variant, ids, on, **columns)
        return ids

    def simple(self, name, control, treatment, **columns):
        self.experiment(name, **columns)
        return self.arm(name, "control", control), self.arm(name, "treatment", treatment)

    def save(self):
        """Writes the project file and, anew, every table that has rows."""
        engine = {"name": self.engine, "master": "local[2]"}
        # Most tests put a unit's whole total on one day.
        metrics = {n: {"daily": False} | each for n, each in self.settings["metrics"].items()}
        settings = {"engine": engine} | self.settings | {"metrics": metrics}
        self.config.write_text(yaml.safe_dump(settings))
        for name, rows in self.rows.items():
            table = self._table(rows)
            if self.engine == "postgres":
                with self.cursor() as cursor:
                    cursor.execute(f"drop table if exists public.{name} cascade")
                    create_table(cursor, f"public.{name}", table)
            else:
                pq.write_table(table, self.folder / f"{name}.parquet")

    def _table(self, rows):
        columns = {}
        for name in dict.fromkeys(name for row in rows for name in row):
            values = pa.array([row.get(name) for row in rows], self.types.get(name))
            empty = values.type == pa.null()
            columns[name] = values.cast(_TYPES.get(name, pa.string())) if empty else values
        return pa.table(columns)

    @contextmanager
    def cursor(self):
        with closing(psycopg2.connect(self.url)) as connection:
            connection.autocommit = True
            yield connection.cursor()

    def sql(self, statement, *parameters):
        """Runs a statement. Rows come back as a DataFrame of Python values, with None for NULL."""
        with self.cursor() as cursor:
            cursor.execute(statement, parameters or None)
            if cursor.description:
                names = [column.name for column in cursor.description]
                return pd.DataFrame(cursor.fetchall(), columns=names, dtype=object)
        return None

    def workspace(self):
        return open_workspace(load_project(self.config), self.url)

    def audit(self, as_of=END, save=True, **options):
        if save:
            self.save()
        with self.workspace() as workspace:
            run_audit(workspace, as_of, **options)

    def cli(self, *arguments, **environment):
        """Runs `ineq` as a process in the company's folder."""
        return subprocess.run(
            [sys.executable, "-m", "ineq_core", *map(str, arguments)],
            cwd=self.folder,
            env=os.environ | {"INEQ_WAREHOUSE_URL": self.url} | environment,
            capture_output=True,
            text=True,
            check=False,
        )

    def view(self, name, **equal):
        where = " and ".join(f"{column} = %s" for column in equal) or "true"
        order = "1, 2, 3, 4, 5, 6" if name == "impacts" else "1, 2, 3, 4"
        return self.sql(
            f"select * from ineq.{name} where {where} order by {order}", *equal.values()
        )

    def impact(self, experiment, segment="(all)", **equal):
        """The one matching row of `impacts`."""
        [row] = self.view("impacts", experiment=experiment, segment=segment, **equal).itertuples()
        return row

    def check(self, experiment, check_name, segment="(all)", **equal):
        rows = self.view(
            "checks", experiment=experiment, check_name=check_name, segment=segment, **equal
        )
        [row] = rows.itertuples()
        return row

    def queue(self):
        """Each queued experiment's kind."""
        rows = self.view("review_queue")
        return dict(zip(rows["experiment"], rows["kind"], strict=True))
