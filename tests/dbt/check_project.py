"""A real dbt project, built on Postgres. `make test-dbt` runs this file and sets DBT."""

import os
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
import sqlalchemy as sa

from ineq_core.errors import InputError
from tests.company import Company, counts

CONTROL, TREATMENT = counts(500, 1) + 1, counts(500, 2) ** 2
SOURCES = {
    "assignments": "ref('fct_exposures')",
    "variants": '{{ ref("shop", "splits") }}',
    "units": "select u.unit_id from {{ ref('users') }} as u -- not ref('users', v=1)",
}
EVENTS = "select * from source('app', 'events') where 'ref(''x'')' <> ''"


@pytest.fixture(scope="module")
def shop(new_database, tmp_path_factory):
    shop = Company(new_database(), tmp_path_factory.mktemp("dbt"))
    shop.simple("feed", CONTROL, TREATMENT)
    shop.units([1] * 200)
    shop.save()
    shop.sql('alter table activity rename to "Raw Activity"; drop table variants')
    shop.rows.clear()
    url = sa.make_url(shop.url)
    subprocess.run(
        [*shlex.split(os.environ["DBT"]), "--no-send-anonymous-usage-stats", "build"],
        cwd=shutil.copytree(Path(__file__).parent / "shop", shop.folder / "shop"),
        env=os.environ | {"SHOP_HOST": url.query["host"], "SHOP_DATABASE": url.database},
        check=True,
    )
    return shop


def configure(shop, **sources):
    shop.settings = {
        "dbt": "shop/target/manifest.json",
        "sources": SOURCES | sources,
        "metrics": {"sessions": {"source": EVENTS, "value": "sessions"}},
    }
    return shop


def test_models_seeds_and_sources_resolve(shop):
    configure(shop).audit()
    impact = shop.impact("feed")
    assert impact.mean_control == pytest.approx(CONTROL.mean())
    assert impact.mean_treatment == pytest.approx(TREATMENT.mean())
    assert (impact.verdict, impact.sitewide_verdict) == ("increase", "increase")
    assert len(shop.sql('table analytics_marts."Exposures"')) == 1000


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("ref('stg_exposures')", "is an ephemeral model.*Make it a view"),
        ("ref('fct_exposure')", "is not in the dbt manifest.*Did you mean 'fct_exposures'"),
        ("ref('retired')", "is disabled in dbt"),
        ("ref('users', v=3)", r"is not in the dbt manifest.*model\.shop\.users\.v1"),
        ("ref('users', v=1)", "has no column 'experiment'"),
        ("source('app', 'event')", r"Did you mean 'app\.events'"),
    ],
)
def test_a_model_that_cannot_be_read_is_explained(shop, call, message):
    with pytest.raises(InputError, match=message):
        configure(shop, assignments=call).audit()
