"""The queue, the knowledge base and the digest agree with what is stored, and with each other."""

import html
import re

import pytest

from ineq_core.report.formats import WORDS
from tests.company import day
from tests.stories import decide
from tests.web.shop import address, client_of, listed, table, words


def plotted(answer):
    """Each mark's shape, by its experiment."""
    marks = re.findall(
        r'<title>([^<]*?), sessions: [^<]*</title><path class="mark (\w+)', answer.text
    )
    return {html.unescape(name): shape for name, shape in marks}


def counts(answer):
    found = re.findall(r'<a class="(\w+)" href[^>]*>\s*<b>(\d+)</b>', answer.text)
    return {kind: int(total) for kind, total in found if total != "0"}


def lapse(shop, name):
    shop.sql("update ineq.reviews set holds = false where experiment = %s", name)


def test_the_plot_and_the_counts_agree_with_the_list_and_its_search(shop, app):
    lapse(shop, "cuts")
    whole = app.get("/")
    expected = {"data_quality": 1, "increase": 2, "disparity": 1, "decrease": 1, "lapsed": 1}
    assert counts(whole) == expected
    for kind, total in expected.items():
        assert len(listed(app.get("/", params={"kind": kind}))) == total
    shapes = plotted(whole)
    assert (shapes["coupons"], shapes["button"]) == ("disparity", "no_evidence")
    assert "cuts" not in shapes
    searched = app.get("/?search=coupons")
    assert (counts(searched), plotted(searched)) == ({"disparity": 1}, {"coupons": "disparity"})


def test_a_new_owner_shows_and_is_found_everywhere(shop, app):
    decide(shop, "feed", owner="growth@example.com")
    for _ in range(2):
        for path in ("/", "/experiments", "/knowledge"):
            found = words(app.get(path, params={"search": "growth@"}).text)
            assert "growth@example.com" in found and "tips" not in found, path
        assert "feed" not in listed(app.get("/experiments?search=owner@example.com"))
        assert "feed · growth@example.com" in words(app.get("/digest").text)
        for path in ("/experiment", "/experiment/report.html"):
            assert "users · growth@example.com" in words(app.get(address("feed", path)).text)
        shop.audit(save=False)


def test_search_forgives_punctuation_and_finds_every_reviewer(shop, app):
    decide(shop, "feed", "Ünal.K", note="Light-users don't get e-mail (मोबाइल).")
    decide(shop, "feed", "second", status="contacted")
    for search in ("feed,", "“light users”", "light_users?", "dont email", "मोबाइल!", "K, second"):
        assert listed(app.get("/", params={"search": search})) == ["feed"], search
    assert listed(app.get("/experiments?search=ÜNAL")) == ["feed"]
    assert listed(app.get("/", params={"search": "a.*b[" * 500})) == []


def test_each_note_is_under_its_author_with_the_match_and_the_newest_in_view(shop, app):
    decide(shop, "feed", "first", note="Filler. " * 200 + "The cache was cold. " + "More. " * 200)
    for user in ("second", "third"):
        decide(shop, "feed", user, note=f"What {user} thought.")
    decide(shop, "feed", "clerk", owner="new@example.com")

    def in_view(search):
        text = app.get("/knowledge", params={"search": search}).text
        quotes = re.findall(r"<blockquote>.*?</blockquote>", text.partition("<details>")[0], re.S)
        return [words(quote).rpartition(",")[0] for quote in quotes]

    assert in_view("") == ["What third thought. third", "What second thought. second"]
    newest, _, match = in_view("cache")
    assert newest.endswith("third")
    assert re.fullmatch(r"….*The cache was cold\..*… first", match)


def test_the_knowledge_base_counts_what_its_caption_says(shop, app):
    decide(shop, "feed", intervention="Ranking", intended=False)
    decide(shop, "tips", intervention="ranking ", intended=True)
    decide(shop, "lopsided", intervention="ranking")
    decide(shop, "coupons", intervention="ranking")
    decide(shop, "cuts", intervention="ranking", status="dismissed")
    shop.sql(
        "insert into ineq.reviews (experiment, kind, as_of, holds, first_flagged, subject, scope,"
        " evidence, intervention) select 'other ' || n, kind, as_of, holds, first_flagged, subject,"
        " scope, evidence, 'kind ' || n from ineq.reviews, generate_series(1, 25) n"
        " where experiment = 'tips'"
    )
    text = words(app.get("/knowledge").text)
    assert re.search(
        r"ranking 4 reviews 1 lowered 1 raised \S+ Data problem: 1 Uneven offers: 1"
        r" Yes: 1 No: 1 Not known yet: 2",
        text,
    )
    assert all(f"kind {n} 1 review" in text for n in range(1, 26))
    assert len(table(app.get("/knowledge.csv?intervention=ranking").content)) == 5
    assert "No review matches" in app.get("/knowledge?intervention=pricing").text


def test_the_digest_warns_of_another_finding_and_links_to_its_months_audit(shop, app):
    shop.sql("update ineq.headlines set kind = 'group_loss' where experiment = 'cuts'")
    page = app.get("/digest?month=2026-03").text
    assert words(page).count("Also:") == 1
    assert f"Also: {WORDS['group_loss']}" in words(page.partition("<b>cuts</b>")[2])[:90]
    link = f"/experiment?name=cuts&as_of={day(14)}"
    assert link in html.unescape(page)
    assert re.findall(r'rel="(\w+)" href="/digest\?month=(\S+)"', page) == [
        ("prev", "2026-02"),
        ("next", "2026-04"),
    ]
    text = shop.cli("digest").stdout
    assert re.search(
        rf"also has the finding '{WORDS['group_loss']}'\.\s+\S+{re.escape(link)}", text
    )


@pytest.mark.parametrize("month", ["0001-01", "9999-12"])
def test_the_calendars_ends_have_a_digest(empty_app, month):
    page = empty_app.get("/digest", params={"month": month}).raise_for_status().text
    assert len(re.findall('rel="(prev|next)"', page)) == 1


def test_the_digest_names_a_group_that_lost(company):
    company.settings["attributes"] = ["country"]
    company.experiment("feed")
    for variant, brazil in (("control", [10, 20]), ("treatment", [7, 14])):
        for country, values in (("BR", brazil * 150), ("US", [10, 20] * 900)):
            company.assign("feed", variant, company.units(values, country=country))
    company.audit()
    sentence = "left behind users whose country is BR: their sessions fell by 30.0%"
    assert sentence in company.cli("digest").stdout.partition("Groups that lost")[2]
    with client_of(company) as app:
        assert sentence in words(app.get("/digest").text)
