"""What the first screen says of who lost, where no group stands out or the data is in doubt."""

import numpy as np
import pytest
from rich.console import Console

from ineq_core.report.terminal.day import print_audits
from ineq_core.stories import shown_audits
from tests.company import END, Company, counts, day
from tests.web.shop import address, client_of, words

UNITS = 3000


@pytest.fixture(scope="module")
def company(new_database, tmp_path_factory):
    company = Company(new_database(), tmp_path_factory.mktemp("answers"))
    company.settings["attributes"] = ["plan"]
    company.settings["metrics"]["late"] = {"source": "late", "value": 1}
    random = np.random.default_rng(0)
    rates = random.lognormal(0.5, 0.5, UNITS)
    arms = {
        "thinned": (random.poisson(rates), random.poisson(rates / 2)),
        "halved": (counts(UNITS) + 0.5, counts(UNITS) / 2 + 0.25),
        "doubted": (counts(UNITS), counts(UNITS)),
    }
    for name, values in arms.items():
        company.experiment(name)
        company.add(
            "experiment_metrics",
            experiment=name,
            metric="late" if name == "doubted" else "sessions",
        )
        for variant, totals in zip(("control", "treatment"), values, strict=True):
            ids = company.units(totals, plan=random.choice(["free", "paid"], UNITS).tolist())
            clusters = [str((n - 1) // 10) if name == "halved" else None for n in ids]
            company.assign(name, variant, ids, cluster_id=clusters)
            company.add("late", unit_id=ids[::2], day=day(3))
    company.add("late", unit_id=[-n for n in range(1, 900)], day=day(3))
    company.audit()
    return company


@pytest.fixture(scope="module")
def read(company):
    with client_of(company) as client:
        yield lambda path: words(client.get(path).text)


def test_where_all_lost_alike_no_group_is_singled_out(read):
    page = read(address("thinned"))
    assert "only follows the mean" in page
    assert "sessions for users as a whole Every group lost. What next?" in page
    assert "randomised in clusters" not in page
    assert "Follows the mean: 1." in read("/digest")
    assert "More unequal" not in read("/").partition("Neutral on average")[2].partition("Any")[0]


def test_a_loss_of_the_mean_is_named_without_a_flag(read):
    page = read(address("halved"))
    assert "Who lost? −50.0% sessions for users as a whole" in page
    assert "6,000 users, randomised in clusters" in page


def test_no_table_calls_a_result_in_doubt_no_evidence(company, read):
    assert "No evidence" not in read(address("doubted")).partition("How to read")[0]
    console = Console(record=True, width=120)
    with company.workspace() as workspace, workspace.database.transaction() as connection:
        print_audits(console, shown_audits(connection, workspace.project, END, "doubted"), END)
    assert "0.0000 in doubt" in console.export_text()
