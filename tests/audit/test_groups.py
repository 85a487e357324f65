"""An attribute's groups: the same wherever they show, and never pointing to one unit."""

import re
from collections import Counter

import numpy as np
import pytest

from ineq_core.audit.groups import Slice, of_earlier_activity, of_numbers
from ineq_core.config.fairness import AttributeSettings
from ineq_core.steps.deep_dive import dive
from tests.fairness.campaigns import by_group, group


def sliced(values):
    return [Slice(value, value, units) for value, units in sorted(Counter(values).items())]


def test_the_dive_and_the_fairness_indices_have_the_same_groups(anywhere):
    random = np.random.default_rng(0)
    attributes = {
        "income": random.lognormal(10, 1, 600).round(2),
        "balance": np.append(random.normal(0, 50, 560), [np.nan, np.inf] * 20),
        "postcode": np.repeat([10001, 10002, 99999], [300, 295, 5]),
        "rate": np.repeat([0, 0.1, 0.25], 200),
        "age": np.repeat([10, 30, 50, 90], [4, 296, 295, 5]),
        "town": np.repeat(["a", "b", "c", "d", "e"], [200, 100, 100, 100, 100]),
    }
    anywhere.experiment("e")
    for variant in ("control", "treatment"):
        group(anywhere, "e", variant, 600, 0.5, **{k: v.tolist() for k, v in attributes.items()})
    own = {"age": {"bands": [18, 40, 65]}, "town": {"max_groups": 3}}
    anywhere.settings["fairness"] = {"attributes": own}
    anywhere.audit()

    with anywhere.workspace() as workspace:
        [found] = dive(workspace, "e")
    dived = {
        each.title: {g.name: g.units.control for g in each.groups}
        for each in found.analysis.breakdowns[:-1]
    }
    rows = anywhere.view("fairness", variant="control").sort_values("position")
    sizes = {title: by_group(rows, "FDPA", "n", attribute=title) for title in attributes}
    for title, groups in sizes.items():
        assert list(dived[title].items()) == [(name, n) for name, n in groups.items() if n >= 30]
    assert sizes["postcode"] == {"10001": 300, "10002": 295, "(other)": 5}
    assert sizes["rate"] == {"0": 200, "0.1": 200, "0.25": 200}
    assert sizes["age"] == {"18 to under 40": 296, "40 to under 65": 295, "(other)": 9}
    assert sorted(sizes["town"].values()) == [100, 100, 200, 200]
    assert sizes["balance"].pop("(missing)") == 40
    for title in ("income", "balance"):
        edges = [float(name.split()[0]) for name in list(sizes[title])[1:]]
        expected, _ = np.histogram(attributes[title], [-1e99, *edges, 1e99])
        assert len(edges) == 4 and list(sizes[title].values()) == expected.tolist()


@pytest.mark.parametrize("seed", range(3))
def test_bands_are_large_and_even_and_their_edges_are_nobodys_value(seed):
    random = np.random.default_rng(seed)
    for size in random.integers(30, 1000, 40):
        values = random.lognormal(0, 2, size) * random.choice([-1, 1e-6, 1, 1e9])
        bands = of_numbers("v", sliced(values), AttributeSettings(), 30).groups
        sizes = [((values >= band.low) & (values <= band.high)).sum() for band in bands]
        assert sum(sizes) == size and min(sizes) >= 30
        if size >= 300:
            assert len(bands) == 5 and np.abs(np.array(sizes) - size / 5).max() <= 31
        for edge in re.findall(r"-?\d[\d.e+-]*", " ".join(band.name for band in bands)):
            assert not np.isclose(values, float(edge), rtol=1e-7, atol=0).any()


def test_a_few_units_beside_a_common_value_make_no_band():
    values = [0.0] * 1000 + [1234.5 + n for n in range(25)]
    [band] = of_numbers("v", sliced(values), AttributeSettings(), 30).groups
    assert band.name == "any value"


def test_sums_that_differ_by_rounding_share_a_band():
    values = [0.8] * 40 + [0.3 * 3] * 40 + [0.9] * 40
    lower, upper = of_earlier_activity(sliced(values), 30).groups
    assert (lower.name, upper.name) == ("above 0 and under 0.9", "0.9 and over")
    assert 0.8 < upper.low <= 0.3 * 3 < 0.9
