"""`ineq demo`, through the real DAG."""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
from datetime import date, timedelta
from pathlib import Path

import httpx

from ineq_core.audit.experiment import ALL
from ineq_core.demo.company import PLANTED
from tests.web.shop import started, words


def follow_the_suggestions(printed, cwd):
    user = {"cwd": cwd, "env": os.environ | {"PATH": os.defpath}}
    serve, *others = re.findall(r"^  ([^#\s].*)", printed.partition("Try next:")[2], re.M)
    with started(f"exec {serve} --port 0", shell=True, **user) as (_, url):
        story = url.replace("/?", "/experiment?name=ranked_feed&")
        text = words(httpx.get(story, trust_env=False, timeout=120).text)
        assert len(others) == 2
        for command in others:
            assert "ranked_feed" in subprocess.check_output(command, shell=True, text=True, **user)
    assert re.search(r"−\d+\.\d% sessions for users whose network_strength is weak", text)
    assert len(re.findall(r"\d{4}: \+0\.\d+, more unequal", text)) == 8


def test_the_demo_finds_every_planted_truth_and_nothing_else(company):
    folder = company.folder / "my demo"
    # As under `make demo`: ineq is on the demo's PATH, but not on the user's.
    inside = {"PATH": f"{Path(sys.executable).parent}:{os.defpath}", "UV": "uv"}
    done = company.cli("demo", "--folder", folder.name, **inside)
    assert done.returncode == 0, done.stderr
    assert (folder / "report.html").as_uri() in done.stdout
    follow_the_suggestions(done.stdout, company.folder)

    def rows(*command):
        return json.loads(company.cli(*command, "--json", "--config", folder / "ineq.yaml").stdout)

    queue = {row["experiment"]: row["kind"] for row in rows("review", "list")}
    assert queue == {planted.name: planted.kind for planted in PLANTED if planted.kind}
    exported = company.cli("export", "groups", "--config", folder / "ineq.yaml").stdout
    assert {
        (row["experiment"], row["group_name"], row["metric"])
        for row in csv.DictReader(exported.splitlines())
        if row["verdict"] == "loss"
    } == {
        ("video_autoplay", "BR", "sessions"),
        *((name, "weak", "sessions") for name in ("ranked_feed", "new_search", "compact_layout")),
    }
    impacts = {(row["experiment"], row["segment"], row["metric"]): row for row in rows("run")}
    flags = {
        key: (row["verdict"], row["sitewide_verdict"])
        for key, row in impacts.items()
        if {row["verdict"], row["sitewide_verdict"]} & {"increase", "decrease"}
    }
    assert flags == {
        ("ranked_feed", ALL, "sessions"): ("increase", "increase"),
        ("newcomer_tips", ALL, "sessions"): ("decrease", "decrease"),
        ("power_tools", ALL, "sessions"): ("decrease", "increase"),
        ("new_search", ALL, "sessions"): ("increase", "increase"),
        ("compact_layout", ALL, "sessions"): ("increase", "increase"),
        ("compact_layout", "phone", "sessions"): ("increase", "increase"),
        ("weekly_recap", ALL, "sessions"): ("decrease", "decrease"),
        ("rich_previews", ALL, "latency"): ("decrease", "decrease"),
        ("bestsellers_first", ALL, "sales"): ("increase", "not_audited"),
    }
    assert "Passing the gate: newcomer_tips." in done.stdout
    assert impacts["video_autoplay", ALL, "sessions"]["gate"] == "fail"
    assert impacts["rich_previews", ALL, "latency"]["gate"] == "fail"
    assert impacts["ranked_feed", ALL, "sessions"]["lift_p_value"] > 0.05
    assert impacts["compact_layout", "desktop", "sessions"]["verdict"] == "no_evidence"
    assert {row["window_rule"] for row in impacts.values()} == {"exposure"}
    # The restart's first run had no effect, and ended nine days before its second.
    ended = date.fromisoformat(impacts["weekly_recap", ALL, "sessions"]["as_of"]) - timedelta(9)
    first_run = rows("run", "--experiment", "weekly_recap", "--as-of", ended)
    assert {row["verdict"] for row in first_run} == {"no_evidence"}
    assert "ranked_feed" in (folder / "report.html").read_text()

    # A warehouse was named all along, and the demo left it alone.
    assert company.sql("select 1 from pg_namespace where nspname = 'ineq'").empty
    readme = (Path(__file__).parents[1] / "README.md").read_text()
    shown = re.search(r"```text\n(.*?)```", readme, re.DOTALL)[1]
    printed = [line.split() for line in done.stdout.splitlines()]
    assert [line for line in shown.splitlines()[2:] if line.split() not in printed] == []
    shutil.rmtree((folder / ".ineq" / "postgres").resolve())
