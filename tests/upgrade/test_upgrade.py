"""A schema that commit 4c10a29 wrote, opened by this version. write_released.py made the dump."""

import json
import secrets
import shutil
from pathlib import Path

import pytest
import yaml

from tests.alerts.servers import MailServer
from tests.company import END, day
from tests.web.shop import address, client_of, decision, listed, table, words

HERE = Path(__file__).parent
DOCUMENTED = [
    "impacts",
    "checks",
    "fairness",
    "deep_dives",
    "review_queue",
    "review_history",
    "findings",
    "alerts",
]
QUEUE = {
    "coupons": "disparity",
    "feed": "increase",
    "lopsided": "data_quality",
    "pending": "increase",
    "tips": "decrease",
    "tripled": "increase",
}


@pytest.fixture
def released(company):
    """The schema as the released version left it yesterday. No command has opened it since."""
    shutil.copy(HERE / "ineq.yaml", company.config)
    company.sql((HERE / "sources.sql").read_text())
    company.sql((HERE / "released.sql").read_text())
    company.sql(
        "update ineq.outbox set queued_at = now() - interval '1 day';"
        "update ineq.audits set audited_at = now() - interval '1 day'"
    )
    assert version(company) == "0005"
    return company


@pytest.fixture
def smtp(monkeypatch):
    with MailServer() as server:
        monkeypatch.setenv("INEQ_SMTP_URL", server.url)
        yield server


def version(company):
    return company.sql("select * from ineq.ineq_version").iloc[0, 0]


def rows(company, relation):
    return company.sql(f"select to_jsonb(r) from {relation} r").iloc[:, 0].tolist()


def lost(old, new):
    """The old rows that no new one contains. Columns and JSON keys may have been added."""
    kept = [leaves(row).items() for row in new]
    return [row for row in old if not any(leaves(row).items() <= each for each in kept)]


def printed(company, *arguments):
    done = company.cli(*arguments)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout) if "--json" in arguments else done.stdout


def leaves(value, rough=False, path=""):
    if not isinstance(value, dict | list):
        number = isinstance(value, float)
        return {path: pytest.approx(value, abs=1e-9, rel=1e-6) if number and rough else value}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {k: v for key, item in items for k, v in leaves(item, rough, f"{path}/{key}").items()}


def test_every_row_stays_and_so_do_the_users_own_views_and_grants(released):
    role = f"dashboard_{secrets.token_hex(4)}"
    released.sql(f"create role {role}; grant select on all tables in schema ineq to {role}")
    before = {}
    for name in DOCUMENTED:
        released.sql(f"create view my_{name} as select * from ineq.{name}")
        before[name] = rows(released, f"ineq.{name}")
        assert before[name], name

    with released.workspace():
        assert version(released) > "0005"

    for name, old in before.items():
        for relation in (f"ineq.{name}", f"my_{name}"):
            new = rows(released, relation)
            assert len(new) == len(old) and lost(old, new) == [], relation
        granted = "select has_table_privilege(%s, %s, 'select')"
        assert released.sql(granted, role, f"ineq.{name}").iloc[0, 0], name
    for name in ("impacts", "fairness"):
        assert {row["window_rule"] for row in rows(released, f"ineq.{name}")} == {"calendar"}


def test_the_commands_show_it(released):
    delta = released.impact("feed", as_of=END).delta
    queue = printed(released, "review", "list", "--json")
    assert {row["experiment"]: row["kind"] for row in queue} == QUEUE
    shown = printed(released, "review", "show", "feed")
    for fact in ("investigating", "ranking@example.com", "Asked.", f"{delta:+.3f}"):
        assert fact in shown
    alerts = printed(released, "alerts", "list", "--json")
    assert {row["experiment"] for row in alerts if row["state"] == "pending"} == {"pending"}
    exported = table(printed(released, "export", "impacts", "--as-of", day(10)).encode())
    assert {row["experiment"] for row in exported} == set(QUEUE)
    printed(released, "report", "-o", "report.html")
    report = words((released.folder / "report.html").read_text())
    assert all(name in report for name in QUEUE) and f"{delta:.4f}" in report
    assert "feed" in printed(released, "digest")


def test_the_pages_show_it_and_take_a_review(released):
    deltas = {as_of: released.impact("feed", as_of=as_of).delta for as_of in (day(10), END)}
    dived = released.sql(
        "select summary ->> 0 from ineq.deep_dives"
        " where (experiment, as_of, segment) = ('feed', %s, '(all)')",
        END,
    ).iloc[0, 0]
    with client_of(released) as app:
        assert set(listed(app.get("/experiments"))) == set(QUEUE)
        assert set(listed(app.get("/"))) >= set(QUEUE) - {"tips"}
        assert all(fact in words(app.get("/knowledge").text) for fact in ("tips", "onboarding"))
        assert {"feed", "tips"} <= set(listed(app.get("/digest")))
        pages = {name: words(app.get(address(name)).raise_for_status().text) for name in QUEUE}
        assert "Asked." in pages["feed"] and dived in pages["feed"]
        assert "do not fit their weights" in pages["lopsided"]
        assert "'free' is served worst" in pages["coupons"]
        for as_of, delta in deltas.items():
            assert f"{delta:.4f}" in words(app.get(address("feed", as_of=as_of)).text)
        assert app.post(address("coupons"), data=decision()).status_code == 303
    assert released.view("review_queue", experiment="coupons")["status"].tolist() == ["resolved"]


@pytest.mark.parametrize("segment", ["(all)", "web"])
def test_a_new_dive_into_an_old_audit_counts_as_that_audit_did(released, segment):
    stored = released.sql(
        "select analysis, notes from ineq.deep_dives"
        " where (experiment, as_of, segment) = ('feed', %s, %s)",
        END,
        segment,
    ).iloc[0]
    [dive] = printed(released, "dive", "feed", "--segment", segment, "--json")
    old, new = leaves(stored["analysis"], rough=True), leaves(dive["analysis"])
    assert {path: new.get(path) for path in old} == old
    assert not any("Audit again" in note for note in dive["notes"])


def test_the_pending_alert_is_delivered(released, smtp):
    delta = released.impact("pending", as_of=END).delta
    printed(released, "alerts", "send")
    [mail] = smtp.mails
    assert mail.recipients == ["pending@example.com"]
    assert "more unequal" in mail["Subject"] and f"{delta:+.3f}" in mail.text
    assert set(released.view("alerts")["state"]) == {"sent"}


def test_a_change_of_rule_mails_nobody_twice(released, smtp):
    decisions = (
        "select experiment, status, owner, notes, intended from ineq.review_queue order by 1"
    )
    decided = released.sql(decisions)
    settings = yaml.safe_load(released.config.read_text())

    for as_of, rule in ((END, None), (day(15), None), (day(16), "calendar")):
        released.config.write_text(yaml.safe_dump(settings | ({"window": rule} if rule else {})))
        released.audit(as_of, save=False)
        tripled = released.impact("tripled", as_of=as_of)
        assert tripled.window_rule == (rule or "exposure")
        # Everyone's sessions tripled from entry on, which only the calendar takes for inequality.
        assert tripled.delta > 1e-3 if rule else tripled.delta == pytest.approx(0, abs=1e-9)
        assert released.impact("feed", as_of=as_of).verdict == "increase"
        # The released version tested no groups, so their losses are news, once.
        told = {mail.recipients[0].partition("@")[0]: mail.text for mail in smtp.mails}
        assert (sorted(told), len(smtp.mails)) == (["pending", "ranking", "tips"], 3)
        for name in ("ranking", "tips"):
            assert "left behind" in told[name] and "unequal" not in told[name]

    closed = decided["status"].isin(["resolved", "dismissed"])
    decided.loc[closed & decided["experiment"].isin(["feed", "tips"]), "status"] = "new"
    assert released.sql(decisions).equals(decided)
    assert released.impact("feed", as_of=day(10)).window_rule == "calendar"
