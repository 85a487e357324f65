"""`ineq init` on a warehouse that was not made for it."""

import pytest
import yaml

from tests.company import END

WAREHOUSE = """
    create schema "Web App";
    create table "Web App"."Exposures" as
        select n as "userId", 'u' || n as anonymous_id, experiment as "experimentKey",
            arms[1 + n % cardinality(arms)] as "variationName", first + time '08:00' as "timestamp",
            now() as loaded_at
        from generate_series(1, 1200) as n, (values
            ('it''s: #1', array['off', 'off', 'on'], date '2026-03-01'),
            ('007', array['0', '1'], date '2026-03-10'),
            ('old', array['Control', 'control ', 'Control', 'b'], date '2025-01-01')
        ) as tests (experiment, arms, first);
    insert into "Web App"."Exposures" values (1201, '', '007', 'oops', '2026-03-10', now());
    create table users as
        select n as id, n || '@example.com' as email, 'Ann' || n % 2 as first_name,
            n % 2 = 0 as verified, 'DE' as country, date '2020-01-01' as signup_date
        from generate_series(1, 2000) as n;
    create view fct_orders as
        select n as order_id, n as user_id, timestamptz '2026-03-14 10:00Z' as ordered_at,
            now() as updated_at, n % 7 as "Net Total", 3 as "shopId"
        from generate_series(1, 2000) as n;
    create table daily as
        select n as user_id, date '2026-03-14' as day, 2 as minutes from generate_series(1, 900) n;
    create table prices (product_id integer, day date, price numeric);
    analyze;
"""


def init(company, *options):
    done = company.cli("init", *options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_from_the_catalogue_to_an_audit(company):
    company.sql(WAREHOUSE)
    assert "Drafted in experiments.yaml: 007, it's: #1, old." in init(company, "--experiments")
    project = yaml.safe_load(company.config.read_text())
    assert set(project["metrics"]) == {"minutes", "orders", "orders_net_total"}
    assert project["attributes"] == ["verified", "country"]

    path = company.folder / "experiments.yaml"
    drafted = {row["experiment"]: row for row in yaml.safe_load(path.read_text())}
    assert {name: (row["control"], row["variants"]) for name, row in drafted.items()} == {
        "007": ("0", {"0": 1, "1": 1}),
        "it's: #1": (None, {"off": 1, "on": 1}),
        "old": ("Control", {"Control": 1, "b": 1}),
    }
    assert [str(row["end_date"]) for row in drafted.values()] == ["None", "None", "2025-01-01"]
    assert "not tested until the weights are confirmed" in company.cli("validate").stdout

    path.write_text(path.read_text().replace("control:  #", "control: off #"))
    company.audit(END, save=False)
    assert company.impact("007", metric="orders").mean_control == 1
    assert company.impact("it's: #1", metric="minutes").n_control == 800
    assert company.check("it's: #1", "sample_ratio").passed is None

    # Confirmed as drafted, the weights are a real test, which a split of 2 to 1 fails.
    path.write_text(path.read_text().replace("  weights_confirmed: false\n", ""))
    company.audit(END, save=False)
    assert company.check("007", "sample_ratio").passed is True
    assert company.check("it's: #1", "sample_ratio").passed is False

    edited = path.read_text()
    company.sql("""update "Web App"."Exposures" set "experimentKey" = 'next' where "userId" < 9""")
    assert "Drafted in experiments.yaml: next." in init(company, "--experiments")
    assert path.read_text().startswith(edited)


def test_tables_under_ineqs_own_names_are_used(company):
    company.simple("feed", [1, 2] * 100, [1, 2] * 100)
    company.save()
    company.config.unlink()
    init(company)
    company.audit(save=False)
    assert company.impact("feed", metric="sessions").mean_control == 1.5


@pytest.mark.parametrize("has_url", [True, False])
def test_with_no_log_it_writes_the_starter_once(company, has_url):
    url = {"INEQ_WAREHOUSE_URL": company.url * has_url}
    assert ("No table has an experiment" in company.cli("init", **url).stdout) == has_url
    assert "sessions" in yaml.safe_load(company.config.read_text())["metrics"]
    assert "exists already" in company.cli("init", **url).stderr
