"""The name of a group that is too small shows nowhere."""

import re

from tests.fairness.campaigns import by_group, group

MARKER, SALARY = "jane.doe", 987654.0


def test_a_group_of_one_is_named_nowhere(company):
    company.experiment("coupons")
    for variant, reach in (("control", 0.8), ("treatment", 0.4)):
        for team, share in (("BR", reach), ("DE", 0.8)):
            unique = [f"{MARKER}.{variant}.{team}.{n}" for n in range(200)]
            pay = [1000.5 + 7 * n for n in range(200)]
            group(company, "coupons", variant, 200, share, team=team, mail=unique, pay=pay, tier=1)
    group(company, "coupons", "treatment", 1, 1, team=MARKER, mail=MARKER, pay=SALARY, tier=SALARY)
    company.settings["fairness"] = {"crossed": [["team", "mail"], ["team", "pay"]]}
    company.save()

    outputs = [
        company.cli(*command)
        for command in (
            ["run", "--as-of", "2026-03-14", "--json"],
            ["dive", "coupons", "--json"],
            ["export", "fairness"],
            ["report"],
        )
    ]
    assert [done.returncode for done in outputs] == [0] * 4
    texts = [done.stdout + done.stderr for done in outputs]
    texts.append((company.folder / "ineq-report.html").read_text())
    tables = company.sql("select tablename from pg_tables where schemaname = 'ineq'")["tablename"]
    texts += [company.sql(f"select * from ineq.{table}").to_csv() for table in tables]
    assert re.findall(rf"{MARKER}|(?<![\w.])987,?654", " ".join(texts)) == []
    rows = company.view("fairness", variant="treatment")
    assert by_group(rows, "FDPA", "n", attribute="team") == {"BR": 200, "DE": 200, "(other)": 1}
    assert by_group(rows, "FDPA", "n", attribute="mail") == {"(other)": 401}
    assert company.queue() == {"coupons": "disparity"}


def test_the_view_does_not_name_small_groups_that_were_stored_by_name(company):
    company.experiment("coupons")
    for variant, reach in (("control", 0.1), ("treatment", 0.5)):
        group(company, "coupons", variant, 200, reach, label=0, team="BR")
        group(company, "coupons", variant, 200, reach, team="DE")
        group(company, "coupons", variant, 20, 0.5 + reach, team="FR")
    for team in (MARKER, f"{MARKER} 2"):
        group(company, "coupons", "treatment", 2, 1, team=team)
    company.settings["thresholds"] = {"min_group_units": 2}
    company.audit()
    # As 0.1.0 stored them under the default threshold.
    company.sql("update ineq.fairness_results set hidden = true where group_name > '' and n < 30")
    company.sql(
        "update ineq.audit_settings"
        " set settings = jsonb_set(settings, array['thresholds', 'min_group_units'], '30')"
    )

    stored = company.sql("select * from ineq.fairness_results order by position")
    shown = company.sql("select * from ineq.fairness order by position")
    assert shown.drop(columns="group_name").equals(stored[shown.columns.drop("group_name")])
    names = set(zip(stored["group_name"].fillna(""), shown["group_name"].fillna(""), strict=True))
    renamed = dict(pair for pair in names if pair[0] != pair[1])
    assert len(names) == 6 and set(renamed) == {MARKER, f"{MARKER} 2"}
    assert len(set(renamed.values())) == 2
    assert all(name.startswith("(small group ") for name in renamed.values())
