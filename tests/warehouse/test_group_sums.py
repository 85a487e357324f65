"""The sums by group, against the units' own values."""

import numpy as np
import pandas as pd
import pytest

from ineq_core.warehouse.aggregate import aggregate
from ineq_core.warehouse.catalogue import read_catalogue
from ineq_core.warehouse.entries import enter
from tests.company import END, counts, day


def totals_of(company):
    company.save()
    with company.workspace() as workspace, workspace.warehouse() as (engine, sources):
        designs, entries = enter(engine, sources, read_catalogue(engine, sources).due(END, 0))
        return aggregate(entries, designs)


@pytest.fixture
def units(anywhere):
    random = np.random.default_rng(0)
    units = pd.DataFrame(
        {
            "x": counts(1500),
            "h": counts(1500, 1),
            "arm": random.integers(2, size=1500),
            "country": random.choice(list("abcdefghijkl"), 1500),
            "device": random.choice(list("mnopqrstuvwx"), 1500),
            "joined_on": random.choice(["new", "existing"], 1500),
        }
    )
    joined_on = [day(1 if each == "new" else 0) for each in units["joined_on"]]
    ids = anywhere.units(units["x"], joined_on=joined_on, **units[["country", "device"]])
    anywhere.add("activity", unit_id=ids, day=day(-3), sessions=units["h"])
    anywhere.experiment("e")
    anywhere.assign("e", [["control", "treatment"][arm] for arm in units["arm"]], ids)
    anywhere.settings |= {"attributes": ["country", "device"], "epsilon": [0.2, 0.5]}
    return units


def test_each_attribute_and_the_newcomers(anywhere, units):
    totals = totals_of(anywhere)
    terms = units.eval("n = 1\nactive = x > 0\nxx = x * x\nhh = h * h\nxh = x * h")
    names = ["n", "active", "x", "xx", "h", "hh", "xh"]
    for attribute in ("country", "device", "joined_on"):
        found = totals.groups[totals.groups["attribute"] == attribute]
        expected = terms.groupby([attribute, "arm"])[names].sum()
        assert list(zip(found["group_name"], found["arm"], strict=True)) == list(expected.index)
        np.testing.assert_allclose(found[names], expected, rtol=1e-12)
    for row in totals.sums.itertuples():
        x = units.query(f"arm == {row.arm} and x > 0")["x"]
        assert (row.largest, row.ones, row.fractional) == (x.max(), (x == 1).sum(), 0)
        assert row.y_over_x == pytest.approx((x**-row.epsilon).sum())


def test_an_attribute_that_fails_the_sql_costs_only_the_groups(anywhere, units):
    anywhere.settings["sources"] = {
        "units": "select unit_id, cast(country as integer) as country, device from units"
    }
    totals = totals_of(anywhere)
    assert totals.groups.empty
    assert totals.series["group_error"].notna().all()
    assert totals.series["site_x"].tolist() == [units["x"].sum()] * 2
