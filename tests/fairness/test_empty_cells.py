"""Tables with empty cells: every index has its value, or says why it has none."""

from itertools import product

import numpy as np
import pytest
from pytest import approx

from tests.fairness.campaigns import audit_table, by_group, group, summary
from tests.fairness.test_audit import assert_nothing_is_unexplained
from tests.fairness.test_indices import confusion

# Which of TN, FP, FN and TP have units.
FILLED = np.array(list(product((0, 1), repeat=4))[1:])


@pytest.fixture(autouse=True)
def no_exception_is_swallowed(caplog):
    yield
    assert [record.exc_text for record in caplog.get_records("call") if record.exc_info] == []


@pytest.mark.parametrize(
    ("north", "south", "true_positive", "false_positive", "flagged"),
    [
        ((400, 0, 40, 160), (400, 0, 120, 80), (0.8, 0.4), (0, 0), "CEOD"),
        ((360, 40, 0, 200), (320, 80, 0, 200), (1, 1), (0.1, 0.2), "FPRD"),
        ((360, 40, 200, 0), (320, 80, 200, 0), (0, 0), (0.1, 0.2), "FPRD"),
    ],
    ids=["no false positive", "no false negative", "no true positive"],
)
def test_the_docs_example_without_one_kind_of_unit(
    north, south, true_positive, false_positive, flagged
):
    rows = audit_table(**confusion(north=north, south=south))
    assert tuple(by_group(rows, "CEOA").values()) == approx(true_positive)
    assert tuple(by_group(rows, "FPR").values()) == approx(false_positive)
    assert {name: summary(rows, name).verdict for name in ("CEOD", "FPRD", "CDMD")} == {
        "CEOD": "no_evidence",
        "FPRD": "no_evidence",
        "CDMD": "disparity",
        flagged: "disparity",
    }


def test_a_campaign_that_reaches_nobody_ineligible_is_queued(company):
    company.experiment("strict")
    for variant, reaches in (("control", (0.8, 0.8)), ("treatment", (0.8, 0.4))):
        for region, reach in zip(("north", "south"), reaches, strict=True):
            group(company, "strict", variant, 200, reach, region=region)
            group(company, "strict", variant, 400, 0, label=0, region=region)
    company.audit()
    rows = company.view("fairness", variant="treatment")
    assert by_group(rows, "CEOA") == approx({"north": 0.8, "south": 0.4})
    assert summary(rows, "CEOD").queued and company.queue() == {"strict": "disparity"}


def random_table(random, filled):
    """TN, FP, FN and TP for each of a few groups. Some more cells are empty than `filled` says."""
    shape = random.integers(1, 4, endpoint=True), 4
    table = random.choice([0, 1, 2, 30, 45, 70], shape) * filled
    table[0] = np.maximum(table[0], 30 * filled)
    return table


def assert_rates(rows, table):
    for index, (misses, hits) in {"FPR": table.T[:2], "CEOA": table.T[2:]}.items():
        found = by_group(rows, index)
        for number in np.flatnonzero((table.sum(axis=1) >= 30) & (misses + hits > 0)):
            assert found[f"g{number}"] == approx(hits[number] / (misses + hits)[number])


@pytest.mark.parametrize("filled", FILLED, ids=str)
def test_random_small_tables(filled):
    random = np.random.default_rng(filled)
    for _ in range(3):
        table = random_table(random, filled)
        units = confusion(**{f"g{number}": cells for number, cells in enumerate(table)})
        count = units["decision"] * random.integers(1, random.choice([2, 5]), table.sum())
        amount = random.choice(random.choice([0, 5, 7.5, 1000], random.integers(1, 4)), table.sum())
        rows = audit_table(**units, count=count, amount=amount)
        assert_nothing_is_unexplained(rows.astype(object).where(rows.notna(), None))
        if count.any():
            assert_rates(rows, table)


def test_random_small_campaigns(company):
    random, tables = np.random.default_rng(0), {}
    pairs = [
        *zip(FILLED, FILLED, strict=True),
        *zip(FILLED, random.permutation(FILLED), strict=True),
    ]
    for number, pair in enumerate(pairs):
        name = f"e{number}"
        company.experiment(name)
        for variant, filled in zip(("control", "treatment"), pair, strict=True):
            tables[name, variant] = table = random_table(random, filled)
            for (row, cell), size in np.ndenumerate(table):
                amount, label, reach = float(random.choice([0, 5, 50])), cell // 2, cell % 2
                if size:
                    group(company, name, variant, size, reach, 1, amount, label=label, g=f"g{row}")
    company.audit()

    rows = company.view("fairness")
    assert_nothing_is_unexplained(rows)
    for (name, variant), table in tables.items():
        if table[:, 1::2].any():
            assert_rates(rows[(rows["experiment"] == name) & (rows["variant"] == variant)], table)
