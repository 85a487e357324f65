import json
import re
import shutil
import socket
import sys

import httpx

from ineq_core.config import load_project
from ineq_core.store.embedded import EmbeddedPostgres
from tests.alerts.servers import MailServer
from tests.company import END, day
from tests.web.shop import AWKWARD, started, table, words


def test_serve_listens_on_loopback_and_takes_its_postgres_down(company):
    company.save()
    command = [sys.executable, "-m", "ineq_core", "serve", "--port", "0"]
    with started(command, cwd=company.folder) as (process, url):
        assert url.startswith("http://127.0.0.1:")
        assert "Nothing has been audited" in httpx.get(url, trust_env=False, timeout=120).text
        home = EmbeddedPostgres.of(load_project(company.config)).home
        assert (home / "postgres/data/postmaster.pid").exists()
    assert process.returncode == 0
    assert not (home / "postgres/data/postmaster.pid").exists()
    shutil.rmtree((home / "postgres").resolve())


def test_serve_names_a_port_that_is_taken(shop):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = shop.cli("serve", "--port", taken.getsockname()[1])
    assert done.returncode == 2
    assert "Choose another with --port" in done.stderr


def test_the_report_is_one_file_with_every_experiment(shop):
    assert shop.cli("report").returncode == 0
    markup = (shop.folder / "ineq-report.html").read_text()
    assert set(re.findall(r'(?:href|src)="(.)', markup)) == {"#", "d"}
    assert "<script" not in markup
    text = words(markup)
    for part in ("14 Mar 2026", "8 experiments, 6 flagged", AWKWARD, "Who gained and who lost"):
        assert part in text
    done = shop.cli("report", "--experiment", "fead")
    assert (done.returncode, "Did you mean 'feed'?" in done.stderr) == (2, True)


def test_the_digest_ranks_both_directions_and_is_mailed(shop):
    with MailServer() as smtp:
        done = shop.cli("digest", "--json", "--send", "--html", "d.html", INEQ_SMTP_URL=smtp.url)
    impacts = shop.view("impacts", as_of=END).set_index("experiment")["sitewide_delta"]
    expected = ["feed", AWKWARD, *impacts[["tips", "cuts"]].sort_values().index]
    rows = json.loads(done.stdout)
    assert [row["experiment"] for row in rows] == expected
    assert [row["rank"] for row in rows] == [1, 2, 1, 2]
    [mail] = smtp.mails
    assert "8 experiments. More unequal: 2. Less unequal: 2." in mail.text
    assert mail.text.count("The gap closed because users lost.") == 1
    assert AWKWARD in words((shop.folder / "d.html").read_text())


def test_a_digest_that_cannot_be_mailed_says_so(shop):
    done = shop.cli("digest", "--month", "2025-01", "--send")
    assert "No experiment was audited in this month" in done.stdout
    assert (done.returncode, "INEQ_SMTP_URL" in done.stderr) == (2, True)


def test_export(shop):
    rows = table(shop.cli("export", "impacts").stdout.encode())
    assert len(rows) == 8
    assert f"'{AWKWARD}" in [row["experiment"] for row in rows]


def test_an_export_with_no_rows_has_its_header(company):
    company.simple("quiet", [1, 2] * 100, [1, 2] * 100)
    company.audit()
    for view, column in (("fairness", "attribute"), ("review_queue", "status")):
        [header] = company.cli("export", view).stdout.splitlines()
        assert f',"{column}",' in header


def test_a_range_of_days_shows_what_the_newest_day_does_not(shop):
    shop.sql("update experiments set end_date = %s where experiment = 'button'", day(20))
    shop.audit(day(20), save=False)

    def report(*arguments):
        shop.cli("report", *arguments).check_returncode()
        return words((shop.folder / "ineq-report.html").read_text())

    assert f"6 open reviews of experiments with no audit on this day. ineq report --from {END}" in (
        report()
    )
    whole = report("--from", END)
    assert "8 experiments, 6 flagged" in whole and whole.count("audited as of 20 Mar") == 1
    assert report("--to", day(13)).count("audited as of 7 Mar") == 8

    rows = table(shop.cli("export", "impacts", "--from", day(7), "--to", END).stdout.encode())
    assert [row["as_of"] for row in rows] == [str(day(7))] * 8 + [str(END)] * 8
    assert table(shop.cli("export", "review_queue", "--from", day(15)).stdout.encode()) == []
    for arguments, cause in (
        (("--from", END, "--to", day(7)), "is after --to"),
        (("--from", END, "--as-of", END), "Give either"),
        (("--from", day(30)), f"run from {day(7)} to {day(20)}"),
    ):
        done = shop.cli("export", "checks", *arguments)
        assert (done.returncode, done.stdout, cause in done.stderr) == (2, "", True)


def test_validate_warns_of_an_epsilon_that_zeros_would_stop(company):
    company.settings["epsilon"] = 1.6
    company.simple("any", [0, 1], [0, 1])
    company.save()
    assert "one total of zero stops the audit of sessions" in company.cli("validate").stdout
