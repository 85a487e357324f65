"""The worked example of docs/connecting.md, as written."""

import re
from pathlib import Path

import yaml
from pytest import approx

PAGE = (Path(__file__).parents[1] / "docs" / "connecting.md").read_text()


def first_block(language):
    return re.search(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)[1]


def test_exposure_and_fact_tables(company):
    company.sql(first_block("sql"))
    company.sql("""
        insert into experiment_phases values ('e', 'shop@example.com', '2026-03-01', null, 0.5);
        insert into experiment_variations values ('e', 0, 0.5), ('e', 1, 0.5);
        insert into users select 'u' || n, '2025-01-01', 'DE' from generate_series(1, 800) as n;
        insert into experiment_viewed
            select 'u' || n, '2026-03-02', 'e', n % 2
            from generate_series(1, 400) as n, generate_series(1, 3);
        insert into orders
            select 'u' || n, '2026-03-03', 10, status
            from generate_series(1, 200) as n, unnest(array['paid', 'cancelled']) as status;
    """)
    company.settings = yaml.safe_load(first_block("yaml"))
    company.audit()

    revenue = company.impact("e", metric="revenue")
    assert (revenue.variant, revenue.n_control, revenue.mean_control) == ("1", 200, 5)
    assert revenue.atkinson_control == approx(1 - 0.5**0.25)
    assert revenue.sitewide_verdict == "no_evidence"
    assert company.impact("e", metric="orders").mean_treatment == 0.5
