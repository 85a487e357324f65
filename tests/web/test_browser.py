"""The app in real Chromium."""

import re

import pytest
import yaml

from benchmarks.pages import TOKEN
from tests.company import counts
from tests.web.shop import AWKWARD, PAGES, address, decision


def test_from_the_queue_to_a_decision_to_the_knowledge_base(shop, app, page):
    page.goto(str(app.base_url))
    page.get_by_role("cell").get_by_role("link", name="feed").click()
    verdict = page.locator(".verdict").inner_text()
    assert "made sessions more unequal" in verdict
    assert re.search(r"−7\d\.\d% sessions for users whose plan is free", verdict)

    page.get_by_label("Status").select_option("resolved")
    page.get_by_label("Was this effect intended?").select_option("No")
    page.get_by_label("Kind of change").fill("Ranking")
    page.get_by_label("What did you learn?").fill("Free plans starve without fresh items.")
    page.get_by_role("button", name="Save review").click()
    page.get_by_role("status").get_by_role("link", name="knowledge base").click()

    page.get_by_role("searchbox").fill("FRESH starve")
    page.get_by_role("button", name="Search").click()
    page.wait_for_url(re.compile("search=FRESH"))
    [lesson] = page.locator("article").all_inner_texts()
    for part in ("feed", "Resolved", "Not intended", "Free plans starve", "ranking", "tester"):
        assert part in lesson
    [row] = shop.view("review_queue", experiment="feed").itertuples()
    assert (row.status, row.intended, row.updated_by) == ("resolved", False, "tester")


@pytest.mark.parametrize("epsilon", [0.2, 0.73, 1.9])
def test_the_chooser_recovers_a_known_epsilon(empty_app, page, epsilon):
    def welfare(option):
        shown = page.locator(f"#{option} .amount").all_text_contents()
        return sum(float(text.replace(",", "")) ** (1 - epsilon) for text in shown) / (1 - epsilon)

    page.goto(f"{empty_app.base_url}/epsilon")
    while page.locator(".option").count():
        with page.expect_navigation():
            page.locator(f"#{max('ab', key=welfare)}").click()
    assert float(page.locator("h1").inner_text().split()[-1]) == pytest.approx(epsilon, abs=0.05)
    key, value = page.locator("pre").inner_text().split(": ")
    assert (key, float(value)) == ("epsilon", pytest.approx(min(epsilon, 0.9), abs=0.05))


def test_indifference_at_once_gives_a_line_that_audits_zeros_and_a_way_back(
    company, empty_app, page
):
    page.goto(f"{empty_app.base_url}/epsilon")
    page.get_by_role("link", name="equally good").click()
    line = page.locator("pre").inner_text()
    assert "replace the epsilon line" in page.locator("main").inner_text()
    page.get_by_role("link", name="Undo the last choice").click()
    page.get_by_text("Choice 1 of").wait_for()

    company.settings |= yaml.safe_load(line)
    company.simple("with_zeros", counts(300), counts(300, seed=1))
    company.audit()
    assert company.impact("with_zeros").verdict == "no_evidence"


OVERPRINTED = """() => [...document.querySelectorAll('figure')].flatMap(figure => {
    const boxes = [...figure.querySelectorAll('text')]
        .map(text => [text.textContent, text.getBoundingClientRect()])
        .filter(([, box]) => box.width);
    return boxes.flatMap(([name, a], n) => boxes.slice(n + 1)
        .filter(([, b]) => a.left < b.right && b.left < a.right
            && a.top + 2 < b.bottom && b.top + 2 < a.bottom)
        .map(([other]) => [name, other]));
})"""


def test_pages_fit_a_phone_read_plainly_and_load_nothing_else(shop, app, page):
    shop.sql(
        """
        insert into ineq.site_indices (period, grain, metric, epsilon, n, atkinson, ci_low, ci_high,
            definition, seen_to)
        select date '2025-03-03' + 7 * n, 'week', 'sessions', 0.2, 900, x, x - 0.003, x + 0.003,
            '', '2026-03-14'
        from generate_series(0, 52) n, lateral (select 0.2 + sin(n / 9.0) / 100 as x) curve;
        insert into ineq.ledger_entries (experiment, launched_on, metric, epsilon, verdict,
            sitewide_delta, std_error, shrunken_delta, own_variance, shared_error, compared_with)
        select 'a_launch_with_a_long_name_' || n, date '2025-03-20' + 9 * n, 'sessions', 0.2,
            'increase', 0.002, 0.001, 0.001, 1e-7, 1e-4, 60
        from generate_series(0, 35) n
        """
    )
    app.post(address(AWKWARD), data=decision(intervention="x" * 100, note="y" * 500))
    requested, complaints = [], []
    page.on("request", lambda request: requested.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    for path in PAGES:
        page.goto(f"{app.base_url}{path}")
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        for width in (360, 390, 1280):
            page.set_viewport_size({"width": width, "height": 700})
            assert page.evaluate("document.documentElement.scrollWidth") == width, path
            assert page.evaluate(OVERPRINTED) == [], (path, width)
        jargon = r"`|Share \(C|Without \S+ \d|\d users against \d"
        assert not re.search(jargon, page.locator("body").inner_text()), path
    assert len(requested) == len(PAGES)
    assert complaints == []


def test_the_theme_follows_the_readers(app, page):
    def lightness(style):
        colour = page.locator(".card").first.evaluate(f"card => getComputedStyle(card).{style}")
        return sum(map(int, re.findall(r"\d+", colour))) / 765

    page.goto(f"{app.base_url}{address('feed')}")
    for scheme, side in (("light", 1), ("dark", -1)):
        page.emulate_media(color_scheme=scheme)
        assert side * (lightness("backgroundColor") - lightness("color")) > 0.7


def test_an_awkward_name_is_text_and_its_link_works(app, page):
    page.goto(str(app.base_url))
    page.get_by_role("cell").get_by_role("link", name=AWKWARD).click()
    page.get_by_role("button", name="Save review").click()
    page.get_by_role("status").wait_for()
    assert page.locator("h1").inner_text() == AWKWARD


def test_a_form_on_another_site_changes_nothing(shop, app, page):
    # To a browser, localhost and 127.0.0.1 are two sites.
    form = f"""<form method="post" action="{app.base_url}{address("feed", token=TOKEN)}">
        <input name="revision" value="0"><input name="status" value="dismissed"><button>"""
    page.route("**/elsewhere", lambda route: route.fulfill(content_type="text/html", body=form))
    page.goto(f"http://localhost:{app.base_url.port}/elsewhere")
    with page.expect_navigation() as answer:
        page.get_by_role("button").click()
    assert answer.value.status == 403
    assert shop.view("review_queue", experiment="feed")["status"].tolist() == ["new"]


def test_the_first_screen_says_whether_to_ship_who_lost_and_what_next(app, page):
    expected = {
        "feed": ("No", "users whose plan is free", "Before you roll it out"),
        "coupons": ("No", "'free' is served worst", "Look at which groups"),
        "button": ("'treatment'", "no evidence that any group", "As far as|Harm is not"),
        "lopsided": ("Not known", "Not known", "Mend the cause"),
        "tiny": ("Not known", "Not known", "Mend the cause"),
    }
    for name, answers in expected.items():
        page.goto(f"{app.base_url}{address(name)}")
        shown = page.locator(".answers dd")
        for answer, text in zip(answers, shown.all_inner_texts(), strict=True):
            assert re.search(answer, text), name
        for width, height in ((1280, 720), (390, 844)):
            page.set_viewport_size({"width": width, "height": height})
            box = shown.last.bounding_box()
            assert box["y"] + box["height"] <= height, (name, width)
