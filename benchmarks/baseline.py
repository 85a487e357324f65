"""The baseline: the plain plan on each engine, and the test that ineq agrees with it."""

from collections import defaultdict
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
from jinja2 import Template

from ineq_core.warehouse.templates import translate

SUMS = ["x", "y", "xx", "yy", "xy"]
TABLES = ("assignments", "activity")


@contextmanager
def _runner(workspace):
    """A function from SQL to rows, with ineq's time zone, more memory and a free planner."""
    settings, folder = workspace.project.engine, workspace.project.folder
    if settings.name == "postgres":
        with closing(workspace.database.connect()) as connection, connection.cursor() as cursor:
            cursor.execute("set work_mem = '1GB'; set jit = off; set timezone = 'UTC'")

            def run(sql):
                cursor.execute(sql)
                return pd.DataFrame(cursor.fetchall(), columns=[c.name for c in cursor.description])

            yield run
    elif settings.name == "duckdb":
        with duckdb.connect(config={"preserve_insertion_order": False}) as connection:
            connection.execute("set timezone = 'UTC'")
            for table in TABLES:
                connection.read_parquet(str(folder / f"{table}.parquet")).create_view(table)
            yield lambda sql: connection.execute(sql).df()
    else:
        from ineq_core.warehouse.spark import session

        spark = session(workspace.project)
        for table in TABLES:
            spark.read.parquet(str(folder / f"{table}.parquet")).createOrReplaceTempView(table)
        yield lambda sql: pd.DataFrame([row.asDict() for row in spark.sql(sql).collect()])


def plain_plans(workspace, designs, calendar=False):
    """One statement for all experiments; and one for each window, if there are several."""
    windows = defaultdict(list)
    for design in designs:
        windows[design.experiment.window].append(design)
    yield partial(_run, workspace, [designs], calendar)
    if len(windows) > 1:
        yield partial(_run, workspace, list(windows.values()), calendar)


def _run(workspace, batches, calendar):
    template, project = Template(Path(__file__).with_suffix(".sql").read_text()), workspace.project
    metrics = [name for name, each in project.metrics.items() if not each.measured_over]
    statements = [
        template.render(metrics=metrics, designs=each, calendar=calendar) for each in batches
    ]
    with _runner(workspace) as run:
        return pd.concat([run(translate(sql, project.engine.name)) for sql in statements])


def assert_equal(totals, plain):
    expected = plain.set_index(["experiment", "variant"]).sort_index().astype(float).fillna(0)
    sums = totals.sums[~totals.sums["metric"].isin(totals.received["metric"])]
    for metric, rows in sums.groupby("metric"):
        ours = rows.groupby(["experiment_no", "arm"])[["n", *SUMS]].sum()
        experiments = [design.experiment for design in totals.designs]
        ours.index = [(experiments[n].name, experiments[n].variants[arm]) for n, arm in ours.index]
        ours = ours.sort_index()
        assert ours.index.tolist() == expected.index.tolist()
        columns = ["n", *(f"{name}_{metric}" for name in SUMS)]
        np.testing.assert_allclose(ours, expected[columns], rtol=1e-9)
    assert sums["metric"].nunique() * len(SUMS) + 1 == len(expected.columns)
