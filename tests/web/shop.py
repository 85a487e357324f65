"""A company with one experiment of each kind, and ways to read its pages."""

import csv
import html
import io
import re
import signal
import subprocess
from contextlib import contextmanager
from urllib.parse import quote

import numpy as np

from benchmarks.pages import serving
from tests.company import day
from tests.stories import keep_fresh

AWKWARD = '=x\'); drop table units; -- {{ 1/0 }} <b>50%</b> & "é"/#?'
FIRST_ID = 770_000_001
TINY_GROUP, TINY_TOTAL = "Vatican", 4321.0
PAIRS = 150


def populate(company):
    company.settings["attributes"] = ["plan"]
    company._units = FIRST_ID - 1
    keep_fresh(company)
    noise = np.random.default_rng(0)

    def arm(name, variant, light, heavy, pairs=PAIRS):
        values = np.tile([light, heavy], pairs) + noise.integers(0, 2, 2 * pairs)
        # Light users are on the free plan, but not in `cuts`, where no group is to lose.
        plans = np.repeat(["free", "paid"], pairs) if name == "cuts" else ["free", "paid"] * pairs
        ids = company.units(values, on=2, plan=list(map(str, plans)))
        company.assign(name, variant, ids)
        return ids

    for name, treatment in {
        "feed": (2, 28),
        AWKWARD: (7, 23),
        "tips": (16, 20),
        "cuts": (13, 14),
        "button": (10, 20),
    }.items():
        company.experiment(name, description=f"About {name}.")
        arm(name, "control", 10, 20)
        arm(name, "treatment", *treatment)

    company.experiment("lopsided")
    arm("lopsided", "control", 10, 20)
    arm("lopsided", "treatment", 10, 20, pairs=60)

    company.experiment("tiny")
    for variant in ("control", "treatment"):
        company.assign("tiny", variant, company.units([TINY_TOTAL] * 3, on=2, listed=False))

    company.experiment("coupons")
    for variant in ("control", "treatment"):
        ids = arm("coupons", variant, 10, 20)
        few = company.units([15] * 3, on=2, plan=TINY_GROUP)
        company.assign("coupons", variant, few)
        offered = few + (ids if variant == "control" else ids[1::2] + ids[:40:2])
        company.add("offers", experiment="coupons", unit_id=offered, day=day(2), amount=5.0)


@contextmanager
def client_of(company):
    with company.workspace() as workspace, serving(workspace) as client:
        yield client


@contextmanager
def started(command, **options):
    """Yields a process that serves the app, and its address."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            yield process, re.search(r"http://\S+", process.stdout.readline())[0]
        finally:
            process.send_signal(signal.SIGTERM)
            process.wait(120)


def address(name, path="/experiment", **query):
    return f"{path}?" + "&".join(f"{k}={quote(str(v))}" for k, v in {"name": name, **query}.items())


def words(markup):
    """What a reader sees, on one line."""
    markup = re.sub(r"<style>.*?</style>", "", markup, flags=re.S)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())


def listed(response):
    """The experiments in a page's tables, in order."""
    assert response.status_code == 200
    found = re.findall(r'/experiment\?name=[^"]*"><b>(.*?)</b>', response.text)
    return [html.unescape(name) for name in found]


def table(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def decision(revision=0, **changes):
    return {"revision": revision, "status": "resolved"} | changes


PAGES = [
    "/",
    "/?search=nothing",
    "/experiments",
    "/site",
    "/knowledge",
    "/digest",
    "/epsilon",
    "/epsilon?answers=b-same",
    *map(address, ("feed", AWKWARD, "cuts", "button", "lopsided", "tiny", "coupons")),
]
